package io.sentinel.spi;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Tests text that a caller chose against a rule's regex, in bounded time and stack. Text that cannot be decided within
 * those bounds counts as matching, so that nothing that a caller sends takes it out from under a rule.
 */
public final class BoundedRegex implements Predicate<String> {
    /** How often the matcher may read a character: about a millisecond's work, and more for long text. */
    private static final long READS = 200_000;

    private static final long READS_PER_CHARACTER = 20;

    private final Pattern pattern;

    private BoundedRegex(Pattern pattern) {
        this.pattern = pattern;
    }

    /** The regex must match the whole text. A dot matches a line break too, or one would slip past {@code .*}. */
    public static BoundedRegex of(String regex) {
        return new BoundedRegex(Pattern.compile(regex, Pattern.DOTALL));
    }

    @Override
    public boolean test(String text) {
        return decide(text).orElse(true);
    }

    /** Whether the text matches; empty if that cannot be decided. For a match that would loosen a rule. */
    public Optional<Boolean> decide(String text) {
        try {
            return Optional.of(pattern.matcher(new MeteredText(text)).matches());
        } catch (TooManyReads | StackOverflowError undecided) {
            return Optional.empty();
        }
    }

    private static final class MeteredText implements CharSequence {
        private final String text;
        private long readsLeft;

        MeteredText(String text) {
            this.text = text;
            this.readsLeft = READS + READS_PER_CHARACTER * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--readsLeft < 0) {
                throw new TooManyReads();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    private static final class TooManyReads extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TooManyReads() {
            super(null, null, false, false);
        }
    }
}
