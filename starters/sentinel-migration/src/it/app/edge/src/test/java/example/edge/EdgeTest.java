package example.edge;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.http.ResponseEntity;

/** Knows the gateway by HTTP alone, so the same file serves before and after the migration. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
class EdgeTest {

    @Autowired
    TestRestTemplate http;

    private String get(String path) {
        ResponseEntity<String> response = http.getForEntity(path, String.class);
        return response.getStatusCode().value() + " " + response.getBody();
    }

    @Test
    void theGatewaysOwnHandlersAnswerRefusalsAndFailures() {
        assertThat(get("/open")).isEqualTo("204 null");
        assertThat(get("/closed")).isEqualTo("200 {\"error\":\"busy 429\"}");
        assertThat(get("/nowhere")).isEqualTo("200 {\"error\":\"failed\"}");
    }
}
