package io.sentinel.it.messaging;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;

/** How tests talk to one kind of consumer. Each case has a topic or queue of its own. */
abstract class Consumers {

    abstract Shop shop();

    abstract String resource(String destination);

    /** Sends the messages in order, to one partition or queue. */
    abstract void send(String destination, List<String> messages) throws Exception;

    abstract long deadLetters(String destination) throws Exception;

    static List<String> messages(String destination, int count) {
        return numbers(count).stream().map(number -> destination + "/" + number).toList();
    }

    static List<Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    void send(String destination, int count) throws Exception {
        send(destination, messages(destination, count));
    }

    /** Returns when the consumer has waited for that much longer. */
    void awaitPause(String destination, double seconds) {
        double before = shop().secondsPaused(resource(destination));
        eventually(() -> assertThat(shop().secondsPaused(resource(destination))).isGreaterThan(before + seconds));
    }

    static void awaitSaved(String destination, int count) {
        eventually(() -> assertThat(Orders.saved(destination).size()).isGreaterThanOrEqualTo(count));
    }

    void assertEachSavedOnceInOrder(String destination, int count) throws Exception {
        awaitSaved(destination, count);
        assertThat(Orders.saved(destination)).isEqualTo(numbers(count));
        assertThat(deadLetters(destination)).isZero();
    }
}
