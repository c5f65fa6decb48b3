package io.sentinel.it.webmvc;

import io.sentinel.Context;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;

@RestController
class Routes {

    private final Sentinel sentinel;

    Routes(Sentinel sentinel) {
        this.sentinel = sentinel;
    }

    static String whoAmI() {
        Context context = Context.current();
        return context == null ? "none" : context.getName() + " " + context.getEntrance() + " " + context.getOrigin();
    }

    @RequestMapping({"/hello", "/b", "/keyed", "/free", "/odd", "/v1/items", "/v2/items", "/orders/{id}", "/busy"})
    String hello() {
        return whoAmI();
    }

    @GetMapping({"/two", "/two/"})
    void two() {}

    @RequestMapping(path = "/peek", method = RequestMethod.HEAD)
    void peek() {}

    @GetMapping("/a")
    ModelAndView forward() {
        return new ModelAndView("forward:/b");
    }

    @GetMapping("/free/forward")
    ModelAndView forwardFromUnguarded() {
        return new ModelAndView("forward:/b");
    }

    @GetMapping("/include")
    void include(HttpServletRequest request, HttpServletResponse response) throws ServletException, IOException {
        request.getRequestDispatcher("/b").include(request, response);
    }

    @CrossOrigin
    @PostMapping("/cors")
    String cors() {
        return "ok";
    }

    @PostMapping("/raw")
    byte[] raw(HttpServletRequest request) throws IOException {
        return request.getInputStream().readAllBytes();
    }

    @GetMapping("/status/{status}")
    ResponseEntity<String> status(@PathVariable int status) {
        return ResponseEntity.status(status).body("status");
    }

    @GetMapping("/boom")
    String boom(@RequestParam(defaultValue = "bug") String kind, HttpServletResponse response) throws IOException {
        switch (kind) {
            case "none" -> {}
            case "business" -> throw new Shop.OutOfStock();
            case "unhandled" -> throw new Shop.Unhandled();
            case "missing" -> throw new ResponseStatusException(HttpStatus.NOT_FOUND);
            case "upstream" -> throw new IOException("Broken pipe");
            case "midway" -> {
                response.flushBuffer();
                throw new IllegalStateException();
            }
            default -> throw new IllegalStateException();
        }
        return "ok";
    }

    @GetMapping("/reply/{code}")
    Shop.Reply reply(@PathVariable int code) {
        return new Shop.Reply(code);
    }

    @GetMapping({"/deep", "/deep2"})
    String deep(@RequestParam(defaultValue = "plain") String how, HttpServletResponse response) throws IOException {
        if (how.equals("writer")) {
            response.setHeader("Cache-Control", "max-age=600");
            response.getWriter().write("half an answer");
        }
        if (how.equals("download")) {
            response.setHeader("Content-Disposition", "attachment; filename=report.csv");
            response.setHeader("Content-Encoding", "gzip");
            response.addHeader("Set-Cookie", "first=1");
            response.addHeader("Set-Cookie", "second=2");
        }
        try {
            return sentinel.call("inner", () -> "ok");
        } catch (BlockException e) {
            throw switch (how) {
                case "wrapped" -> new IllegalStateException(new CompletionException(e));
                case "translated" -> new ResponseStatusException(HttpStatus.CONFLICT, "busy", e);
                default -> e;
            };
        }
    }

    @GetMapping("/free/leak")
    String leak() {
        String found = whoAmI();
        Context.of("leaked", "leaked").open();
        sentinel.entry("never-ended");
        return found;
    }

    @GetMapping("/leak")
    String guardedLeak() {
        return leak();
    }
}
