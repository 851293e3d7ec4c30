package dev.latchkey.spring;

import dev.latchkey.LockClient;
import dev.latchkey.spring.internal.endpoint.Fences;
import dev.latchkey.spring.internal.endpoint.LatchkeyEndpoint;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Adds the {@code latchkey} actuator endpoint, once the application exposes it. */
@AutoConfiguration(after = LatchkeyAutoConfiguration.class)
@ConditionalOnClass({ConditionalOnAvailableEndpoint.class, Access.class})
@ConditionalOnSingleCandidate(LockClient.class)
public final class LatchkeyEndpointAutoConfiguration {
  LatchkeyEndpointAutoConfiguration() {}

  @Bean
  @ConditionalOnAvailableEndpoint
  LatchkeyEndpoint latchkeyEndpoint(LockClient client, ListableBeanFactory beans) {
    return new LatchkeyEndpoint(client, new Fences(beans));
  }
}
