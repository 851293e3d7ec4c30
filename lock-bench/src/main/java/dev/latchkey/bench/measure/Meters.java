package dev.latchkey.bench.measure;

import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** Readings of this JVM. */
public final class Meters {
  private Meters() {}

  /** Returns the processor time that all of its threads have used. */
  public static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
        .getProcessCpuTime();
  }

  /** Returns the bytes that its living threads have allocated. */
  public static long allocatedBytes() {
    var threads = ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
    return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
        .filter(bytes -> bytes > 0)
        .sum();
  }

  /** Returns the share of the whole machine's processor time that was used since the last call. */
  public static double machineLoad() {
    return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
        .getCpuLoad();
  }

  /** Returns the time that its compilers have worked. */
  public static long compileMillis() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
  }

  /** Collects the garbage and returns the size of what is left. */
  public static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    // Unlike the heap's current use, this leaves out what other threads have allocated since.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == java.lang.management.MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  /** Returns the number of platform threads, and starts a new peak from it. */
  public static int resetPeakThreads() {
    ManagementFactory.getThreadMXBean().resetPeakThreadCount();
    return peakThreads();
  }

  /** Returns the largest number of platform threads since the last reset. */
  public static int peakThreads() {
    return ManagementFactory.getThreadMXBean().getPeakThreadCount();
  }
}
