import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

/** Answers the lines that driver.c does. Names are numbered by files, in which each is in Base64. */
public class Driver {
    static final List<String> ITEMS = names("items"), LABELS = names("labels");
    static final List<String> LABELLINGS = names("labellings"), ERAS = names("eras");
    static final List<String> FACTIONS = names("factions"), OF_LABELS = names("of_labels");
    static final Counterplay.Predicate PREDICATE = new Counterplay.Predicate(0.6, 0.4);
    static Counterplay opponent;
    static Counterplay.Forecast forecast;
    static String read, write;

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            String[] halves = (line.contains("|") ? line : line + "|").split("\\|", 2);
            String[] words = halves[0].split(" ");
            int[] numbers = Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray();
            String answer = String.valueOf(answer(words[0], Arrays.copyOf(numbers, 6), halves[1]));
            System.out.println(answer.replace("true", "1").replace("false", "0").replaceAll("[\\[\\],]", ""));
        }
    }

    static Object answer(String verb, int[] n, String text) {
        String item = ITEMS.get(Math.floorMod(n[0], ITEMS.size()));
        switch (verb) {
            case "start":
                String era = n[2] >= 0 && n[2] < ERAS.size() ? ERAS.get(n[2]) : null;
                opponent = new Counterplay(n[0], n[1], era);
                return "";
            case "unit": return opponent.seeUnit(n[0], n[1], n[2], n[3], n[4] != 0, n[5]);
            case "upgrade": return opponent.seeUpgrade(n[0], n[1], n[2]);
            case "tech": return opponent.seeTech(n[0], n[1]);
            case "research": return opponent.seeResearch(n[0], n[1]);
            case "gone": return opponent.unitDestroyed(n[0], n[1], n[2], n[3] != 0, n[4]);
            case "my_unit": return opponent.myUnit(n[0], n[1], n[2]);
            case "looked": return opponent.looked(n[0], n[1]);
            case "glanced": return opponent.glanced(n[0], n[1]);
            case "seen": return opponent.seen(item, n[1], n[2], share(text), n[3]);
            case "count": return opponent.seenCount(item, n[1], n[2], n[3]);
            case "supply": return opponent.seenAtSupply(item, n[1], n[2], n[3]);
            case "ordered": return opponent.ordered(item, n[1], n[2]);
            case "absent": return opponent.absent(item, n[1], n[2]);
            case "missed": return opponent.absentAtAGlance(item, n[1], n[2]);
            case "destroyed": return opponent.destroyed(item, n[1], n[2], n[3]);
            case "cancelled": return opponent.cancelled(item, n[1], n[2], n[3]);
            case "mine": return opponent.mine(item, n[1]);
            case "holds": return PREDICATE.holds(share(text));
            case "read": read = text; return "";
            case "write": write = text; return "";
            case "remember": return opponent.remember(n[0], read, write, text).ordinal();
            case "recall":
                return opponent.recall(read, write, text).ordinal() + " " + opponent.gamesRecalled();
            case "forecast":
                forecast = opponent.forecast(n[0]);
                return Arrays.asList(forecast.frame(), FACTIONS.indexOf(opponent.faction()), odds());
            case "labelling":
                String labelling = LABELLINGS.get(n[0]);
                int likeliest = LABELS.indexOf(forecast.likeliest(labelling));
                return Arrays.asList(forecast.isSettled(labelling), likeliest);
            case "timing": return figures(forecast.timing(item));
            case "ready": return figures(forecast.readyTiming(item));
            case "quantile": return forecast.quantile(item, share(text));
            case "within":
                return Arrays.asList(
                    forecast.within(item, n[1]), forecast.readyWithin(item, n[1]),
                    forecast.warning(item, n[1], n[1] / 4), forecast.nextTierWithin(n[1]),
                    forecast.needsDetection(n[1]));
            case "rushes":
                return Arrays.asList(
                    forecast.rush(), forecast.rush(true), forecast.workerRush(), forecast.bunkerRush(),
                    forecast.gasSteal());
            case "army":
                Counterplay.Count count = forecast.count(item, n[1]);
                return Arrays.asList(count.low, count.median, count.high, count.most);
            default: throw new IllegalArgumentException(verb);
        }
    }

    static List<Double> odds() {
        Map<String, Map<String, Double>> all = new HashMap<>();
        return IntStream.range(0, LABELS.size())
            .mapToObj(at -> all.computeIfAbsent(OF_LABELS.get(at), forecast::odds).get(LABELS.get(at)))
            .collect(Collectors.toList());
    }

    static Object figures(Counterplay.Timing of) {
        return Arrays.asList(of.probability, of.already, of.known, of.earliest, of.low, of.median, of.high);
    }

    static double share(String text) {
        return Double.parseDouble(text.replace("nan", "NaN").replace("inf", "Infinity"));
    }

    static List<String> names(String file) {
        try (Stream<String> lines = Files.lines(Paths.get(file))) {
            return lines.map(line -> new String(Base64.getDecoder().decode(line), UTF_8))
                .collect(Collectors.toList());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
