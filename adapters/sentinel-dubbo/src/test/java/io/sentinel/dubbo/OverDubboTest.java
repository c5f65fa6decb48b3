package io.sentinel.dubbo;

class OverDubboTest extends UnaryCalls {

    OverDubboTest() {
        super("dubbo");
    }
}
