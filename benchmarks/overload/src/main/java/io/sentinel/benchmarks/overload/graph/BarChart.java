package io.sentinel.benchmarks.overload.graph;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws one share for each case and contender as an SVG, in small panels with one legend. */
final class BarChart {

    /** Okabe and Ito's colours, which most colour-blind readers can tell apart. */
    private static final List<String> COLOURS =
            List.of("#777777", "#E69F00", "#D55E00", "#CC79A7", "#009E73", "#0072B2");

    private static final int COLUMNS = 3;
    private static final int PANEL_WIDTH = 270;
    private static final int PANEL_HEIGHT = 135;
    private static final int FULL_BAR = 190;
    private static final int BAR_PITCH = 14;
    private static final int LEGEND_HEIGHT = 60;

    private BarChart() {}

    /** Each panel has a title, and a figure for each contender in order. */
    static String draw(List<String> contenders, Map<String, List<Figure>> panels) {
        int width = COLUMNS * PANEL_WIDTH + 10;
        int height = LEGEND_HEIGHT + (panels.size() + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
        StringBuilder svg =
                new StringBuilder("<svg xmlns='http://www.w3.org/2000/svg' width='" + width + "' height='" + height
                        + "' font-family='sans-serif' font-size='12'>\n<title>Each case, by protection</title>\n"
                        + "<rect width='100%' height='100%' fill='white'/>\n");
        for (int i = 0; i < contenders.size(); i++) {
            bar(svg, 10 + i % COLUMNS * PANEL_WIDTH, 10 + i / COLUMNS * 18, 24, i, contenders.get(i));
        }
        int index = 0;
        for (Map.Entry<String, List<Figure>> panel : panels.entrySet()) {
            int left = 10 + index % COLUMNS * PANEL_WIDTH;
            int top = LEGEND_HEIGHT + index / COLUMNS * PANEL_HEIGHT;
            panel(svg, left, top, panel.getKey(), panel.getValue());
            index++;
        }
        return svg.append("</svg>\n").toString();
    }

    private static void panel(StringBuilder svg, int left, int top, String title, List<Figure> figures) {
        boolean share = figures.get(0).unit() == Figure.Unit.SHARE;
        double full =
                share ? 1 : figures.stream().mapToDouble(Figure::value).max().orElse(1);
        String measure = figures.get(0).name() + (share ? "" : " (fewer is better)");
        svg.append("<text x='" + left + "' y='" + (top + 14) + "' font-weight='bold'>" + title + "</text>\n");
        svg.append("<text x='" + left + "' y='" + (top + 29) + "' fill='#555555'>" + measure + "</text>\n");
        for (int i = 0; i < figures.size(); i++) {
            double value = figures.get(i).value();
            String label = share
                    ? String.format(Locale.ROOT, "%.1f%%", 100 * value)
                    : String.format(Locale.ROOT, "%.2f", value);
            bar(svg, left, top + 36 + i * BAR_PITCH, (int) Math.max(1, FULL_BAR * value / full), i, label);
        }
    }

    private static void bar(StringBuilder svg, int left, int top, int length, int contender, String label) {
        svg.append("<rect x='" + left + "' y='" + top + "' width='" + length + "' height='11' fill='"
                + COLOURS.get(contender) + "'/>");
        svg.append("<text x='" + (left + length + 5) + "' y='" + (top + 10) + "'>" + label + "</text>\n");
    }
}
