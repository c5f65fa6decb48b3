package io.sentinel.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class JdkSystemMonitorTest {

    private static final int CROWD = 16;

    private final JdkSystemMonitor monitor = new JdkSystemMonitor();
    private final List<Thread> threads = new ArrayList<>();
    private final List<ServerSocket> sockets = new ArrayList<>();
    private volatile boolean over;

    @AfterEach
    void endThreads() throws IOException, InterruptedException {
        over = true;
        for (ServerSocket socket : sockets) {
            socket.close();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private void start(Runnable work) {
        Thread thread = new Thread(work);
        threads.add(thread);
        thread.start();
    }

    @Test
    void threadsThatComputeBeyondTheCoresWaitForTheCpu() {
        for (int i = 0; i < Runtime.getRuntime().availableProcessors() + CROWD; i++) {
            start(() -> {
                while (!over) {
                    Thread.onSpinWait();
                }
            });
        }

        assertThat(monitor.threadsWaitingForCpu()).isGreaterThanOrEqualTo(CROWD);
    }

    @Test
    void threadsThatWaitForASocketDoNot() throws IOException, InterruptedException {
        for (int i = 0; i < Runtime.getRuntime().availableProcessors() + 2 * CROWD; i++) {
            ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            sockets.add(socket);
            start(() -> {
                try {
                    socket.accept().close();
                } catch (IOException closed) {
                    // That is how the test ends it.
                }
            });
        }

        while (monitor.threadsWaitingForCpu() >= CROWD) {
            Thread.sleep(5);
        }
        assertThat(threads).allMatch(Thread::isAlive);
    }
}
