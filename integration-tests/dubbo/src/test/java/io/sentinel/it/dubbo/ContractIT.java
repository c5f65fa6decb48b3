package io.sentinel.it.dubbo;

import com.example.inventory.Inventory;
import io.sentinel.it.contract.RunningContract;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;

/** Both sides, over both protocols, for each way in which a method can take its time. */
class ContractIT {

    /** {@code supplyAsync} would wrap the exception, which asks for its message. */
    private static CompletableFuture<String> onItsOwnThread(Supplier<String> call) {
        CompletableFuture<String> result = new CompletableFuture<>();
        new Thread(() -> {
                    try {
                        result.complete(call.get());
                    } catch (Throwable thrown) {
                        result.completeExceptionally(thrown);
                    }
                })
                .start();
        return result;
    }

    abstract static class Side extends RunningContract {

        private static final Map<String, Inventory> REFERENCES = new HashMap<>();

        private final Inventory inventory;
        private final String protocol;
        private final String method;

        Side(Node node, String protocol, String method) {
            super(
                    node.engine(),
                    node.time(),
                    Shop.WAREHOUSE.backend,
                    node.equals(Shop.PROVIDER),
                    Node.SERVICE,
                    Node.SERVICE + ":" + method + "()");
            String filter = inbound() ? null : "default,planted";
            this.inventory = REFERENCES.computeIfAbsent(
                    protocol + filter,
                    key -> Shop.CONSUMER.refer(Shop.url(protocol), reference -> reference.setFilter(filter)));
            this.protocol = protocol;
            this.method = method;
            Shop.PROVIDER.load();
            Shop.CONSUMER.load();
        }

        /** Dubbo tells nobody that a unary call's future was cancelled: the call runs to its reply. */
        @Override
        protected boolean stopsWhenAbandoned() {
            return false;
        }

        @Override
        protected Optional<Supplier<Started>> callToItself() {
            return inbound() ? Optional.of(() -> start(Shop.own(protocol))) : Optional.empty();
        }

        @Override
        protected Started start() {
            try {
                return start(inventory);
            } catch (Throwable thrown) {
                return new Started(CompletableFuture.completedFuture(Reply.after(thrown)), () -> {});
            }
        }

        private Started start(Inventory through) {
            CompletableFuture<String> call = method.equals("workLater")
                    ? through.workLater()
                    : onItsOwnThread(method.equals("work") ? through::work : through::workInAsyncContext);
            return new Started(call.handle((value, error) -> Reply.after(error)), () -> call.cancel(true));
        }
    }

    @Nested
    class BlockingProviderOverDubbo extends Side {
        BlockingProviderOverDubbo() {
            super(Shop.PROVIDER, "dubbo", "work");
        }
    }

    @Nested
    class FutureProviderOverDubbo extends Side {
        FutureProviderOverDubbo() {
            super(Shop.PROVIDER, "dubbo", "workLater");
        }
    }

    @Nested
    class AsyncContextProviderOverDubbo extends Side {
        AsyncContextProviderOverDubbo() {
            super(Shop.PROVIDER, "dubbo", "workInAsyncContext");
        }
    }

    @Nested
    class BlockingProviderOverTriple extends Side {
        BlockingProviderOverTriple() {
            super(Shop.PROVIDER, "tri", "work");
        }
    }

    @Nested
    class FutureProviderOverTriple extends Side {
        FutureProviderOverTriple() {
            super(Shop.PROVIDER, "tri", "workLater");
        }
    }

    @Nested
    class AsyncContextProviderOverTriple extends Side {
        AsyncContextProviderOverTriple() {
            super(Shop.PROVIDER, "tri", "workInAsyncContext");
        }
    }

    @Nested
    class BlockingConsumerOverDubbo extends Side {
        BlockingConsumerOverDubbo() {
            super(Shop.CONSUMER, "dubbo", "work");
        }
    }

    @Nested
    class FutureConsumerOverDubbo extends Side {
        FutureConsumerOverDubbo() {
            super(Shop.CONSUMER, "dubbo", "workLater");
        }
    }

    @Nested
    class BlockingConsumerOverTriple extends Side {
        BlockingConsumerOverTriple() {
            super(Shop.CONSUMER, "tri", "work");
        }
    }

    @Nested
    class FutureConsumerOverTriple extends Side {
        FutureConsumerOverTriple() {
            super(Shop.CONSUMER, "tri", "workLater");
        }
    }
}
