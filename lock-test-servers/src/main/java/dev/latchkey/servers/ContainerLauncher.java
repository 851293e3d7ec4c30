package dev.latchkey.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.ContainerLaunchException;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.startupcheck.OneShotStartupCheckStrategy;
import org.testcontainers.images.builder.Transferable;

/**
 * Runs a server from its image. The container has this machine's network, the JVM's user and the
 * server's folder at the same path, so arguments and readiness checks are those of a local binary.
 * No other class refers to Testcontainers.
 */
final class ContainerLauncher implements Launcher {
  private final Program program;

  private ContainerLauncher(Program program) {
    this.program = program;
  }

  /** Returns the interface, so that verifying a caller does not load this class. */
  static Launcher of(Program program) {
    return new ContainerLauncher(program);
  }

  static boolean isAvailable() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  @Override
  public String binary() {
    return program.binaries().get(0);
  }

  @Override
  public String locate(String tool) {
    return tool;
  }

  @Override
  public Running launch(List<String> command, Path folder, Path log) {
    GenericContainer<?> container = container(command, folder);
    container.withLogConsumer(
        frame ->
            Io.run(() -> Files.writeString(log, frame.getUtf8String(), StandardOpenOption.APPEND)));
    try {
      container.start();
    } catch (ContainerLaunchException e) {
      // One that ended at once is reported like a local server that did, with the end of its log.
      Io.run(() -> Files.writeString(log, "\n" + e.getMessage(), StandardOpenOption.APPEND));
    }
    return new RunningContainer(container);
  }

  @Override
  public String run(List<String> command, Path folder) {
    try (GenericContainer<?> container = container(command, folder)) {
      container.withStartupCheckStrategy(new OneShotStartupCheckStrategy().withTimeout(Wait.LIMIT));
      container.start();
      return container.getLogs();
    }
  }

  private GenericContainer<?> container(List<String> command, Path folder) {
    GenericContainer<?> container = new GenericContainer<>(program.image());
    String user = Integer.toString(Workspace.userId());
    if (program.refusesRoot()) {
      if (Workspace.userId() == 0) {
        Io.run(() -> LocalLauncher.giveToNobody(folder));
        user = Integer.toString(LocalLauncher.NOBODY);
      }
      // initdb looks its user up by id. SELinux would refuse a bind of the host's own file.
      container.withCopyToContainer(
          Transferable.of("latchkey:x:%s:0::/tmp:/bin/sh\n".formatted(user)), "/etc/passwd");
    }
    String runAs = user;
    bind(container, folder.toString(), BindMode.READ_WRITE);
    container.withNetworkMode("host");
    container.withWorkingDirectory(folder.toString());
    container.withCommand(command.subList(1, command.size()).toArray(String[]::new));
    container.withCreateContainerCmdModifier(
        create -> create.withEntrypoint(command.get(0)).withUser(runAs));
    return container;
  }

  private static void bind(GenericContainer<?> container, String path, BindMode mode) {
    container.withFileSystemBind(path, path, mode);
  }

  private record RunningContainer(GenericContainer<?> container) implements Running {
    @Override
    public boolean isAlive() {
      return container.isRunning();
    }

    @Override
    public void freeze() {
      if (isAlive() && !isPaused()) {
        container.getDockerClient().pauseContainerCmd(container.getContainerId()).exec();
      }
    }

    @Override
    public void thaw() {
      if (isAlive() && isPaused()) {
        container.getDockerClient().unpauseContainerCmd(container.getContainerId()).exec();
      }
    }

    @Override
    public void kill() {
      container.stop();
    }

    private boolean isPaused() {
      return Boolean.TRUE.equals(container.getCurrentContainerInfo().getState().getPaused());
    }
  }
}
