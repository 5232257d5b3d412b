import java.lang.management.ManagementFactory;
import java.util.*;

/** Prints the seconds of a forecast (argument 0), or of one with five predicates (1), once warmed up.
 * Reads games as forecast.c does, with the items by name. */
public class Forecasts {
    static final int FORECASTS = 5000;
    static volatile double sink;

    public static void main(String[] arguments) {
        final List<Counterplay> games = new ArrayList<>();
        int now = 0;
        for (Scanner in = new Scanner(System.in); in.hasNext(); ) {
            final Counterplay game = new Counterplay(in.nextInt(), in.nextInt(), null);
            now = in.nextInt();
            for (int left = in.nextInt(); left > 0; left--) {
                game.seen(in.next(), Counterplay.NIL, in.nextInt(), Counterplay.NIL, Counterplay.ANYWHERE);
            }
            game.looked(Counterplay.MAIN, now);
            games.add(game);
        }
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 3; round++) {
            final long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            for (int turn = 0; turn < FORECASTS; turn++) {
                final Counterplay.Forecast forecast = games.get(turn % games.size()).forecast(now);
                sink = forecast.likeliest("strategy").length();
                if (arguments[0].equals("0")) continue;
                sink = forecast.rush() + forecast.within("attack", 2143) + forecast.warning("air", 2857, 714)
                    + forecast.nextTierWithin(1429) + forecast.needsDetection(1429);
            }
            best = Math.min(best, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
        }
        System.out.println(best / 1e9 / FORECASTS);
    }
}
