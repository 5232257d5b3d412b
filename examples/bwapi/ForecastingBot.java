// JBWAPI's callbacks wired to counterplay's class. Write the class beside this file with
//
//     counterplay export --out Counterplay.java
//
// and put Counterplay.weights on the class path. The bot only watches, and says what it would do.
// docs/bots.md explains each step.
import bwapi.*;
import java.util.*;

public class ForecastingBot extends DefaultBWListener {
    private static final String READ_FOLDER = "bwapi-data/read", WRITE_FOLDER = "bwapi-data/write";
    private static final List<String> FIGHTERS =
        Arrays.asList("zergling", "hydralisk", "marine", "zealot", "dragoon");

    private final BWClient client = new BWClient(this);
    private final Map<String, Counterplay.Predicate> decisions = new HashMap<>();
    /** As each was last seen, by its id. */
    private final Map<Integer, Building> buildings = new HashMap<>();
    /** The ground around his hall, and when each spot was last in sight. */
    private final Map<TilePosition, Integer> spotsInMain = new HashMap<>();
    private Game game;
    private Player enemy;
    private Position home;
    private Counterplay opponent;

    private static final class Building {
        final UnitType type;
        final boolean isCompleted;
        final int place;

        Building(Unit unit, int place) {
            type = unit.getType();
            isCompleted = unit.isCompleted();
            this.place = place;
        }
    }

    public static void main(String[] arguments) {
        new ForecastingBot().client.startGame();
    }

    @Override
    public void onStart() {
        game = client.getGame();
        enemy = game.enemy();
        home = null;
        decisions.clear();
        buildings.clear();
        spotsInMain.clear();
        if (enemy == null) return; // A replay.
        // A Random's race is Unknown here, and the class then waits for the first sighting.
        // BWAPI runs on patch 1.16.1, so its games are not those of Remastered.
        opponent = new Counterplay(enemy.getRace().id, game.self().getRace().id, "classic");
        report(opponent.recall(READ_FOLDER, WRITE_FOLDER, enemy.getName()));
    }

    @Override
    public void onFrame() {
        if (enemy == null) return;
        final int frame = game.getFrameCount();
        for (Unit unit : enemy.getUnits()) see(unit, frame);
        if (frame % Counterplay.seconds(1) != 0) return;

        // BWAPI shows an upgrade while a unit that has it is visible.
        for (UpgradeType upgrade : UpgradeType.values()) {
            if (upgrade.id >= UpgradeType.None.id) continue;
            opponent.seeUpgrade(upgrade.id, enemy.getUpgradeLevel(upgrade), frame);
        }
        for (Unit unit : game.self().getUnits()) {
            opponent.myUnit(unit.getType().id, game.self().allUnitCount(unit.getType()), frame);
        }
        if (hasJustSeenHisMain(frame)) opponent.looked(Counterplay.MAIN, frame);
        plan(opponent.forecast(frame));
    }

    @Override
    public void onUnitDestroy(Unit unit) {
        final Building last = buildings.remove(unit.getID());
        if (last == null) return;
        final int frame = game.getFrameCount();
        opponent.unitDestroyed(last.type.id, unit.getID(), frame, last.isCompleted, last.place);
    }

    // A Zerg's cancelled building turns back into its Drone, and a lost gas mine into its geyser.
    @Override
    public void onUnitMorph(Unit unit) {
        if (!unit.getType().isBuilding() || unit.getPlayer() != enemy) onUnitDestroy(unit);
    }

    @Override
    public void onEnd(boolean isWinner) {
        if (enemy == null) return;
        report(opponent.remember(game.getFrameCount(), READ_FOLDER, WRITE_FOLDER, enemy.getName()));
    }

    // This is the part that takes the place of frame thresholds.
    private void plan(Counterplay.Forecast forecast) {
        decide("defend a rush", forecast.rush(), 0.3);
        decide("fight with the workers", forecast.workerRush(), 0.6);
        decide("deny the Bunker", forecast.bunkerRush(), 0.3);
        decide("guard the geyser", forecast.gasSteal(), 0.3);
        if (decide("brace for his attack", forecast.within("attack", Counterplay.seconds(90)), 0.5)) {
            final int due = Math.max(forecast.timing("attack").median, forecast.frame());
            for (String unit : FIGHTERS) {
                final int count = forecast.count(unit, due).median;
                if (count > 0) game.printf("expect: " + count + " x " + unit);
            }
        }
        decide("prepare for mutalisks", forecast.within("mutalisk", Counterplay.seconds(120)), 0.6);
        decide("expect his next tier", forecast.nextTierWithin(Counterplay.seconds(60)), 0.6);
        decide("start detection", forecast.needsDetection(Counterplay.seconds(60)), 0.2);
    }

    // Whether it has just begun to hold.
    private boolean decide(String what, double probability, double on) {
        final Counterplay.Predicate predicate =
            decisions.computeIfAbsent(what, first -> new Counterplay.Predicate(on, on * 2 / 3));
        final boolean held = predicate.holds();
        if (predicate.holds(probability) != held) game.printf((held ? "stop: " : "now: ") + what);
        return predicate.holds() && !held;
    }

    private void see(Unit unit, int frame) {
        final UnitType type = unit.getType();
        if (type.isResourceDepot() && home == null) noteHome(unit.getTilePosition());
        // Damage would make a building look younger than it is.
        final int hitPoints = unit.isUnderAttack() ? 0 : unit.getHitPoints();
        final boolean stands = type.isBuilding() && !unit.isLifted();
        final int place =
            stands ? placeOf(unit, frame) : isAtMyBase(unit) ? Counterplay.PROXY : Counterplay.ANYWHERE;
        opponent.seeUnit(type.id, unit.getID(), frame, hitPoints, unit.isCompleted(), place);
        if (stands) buildings.put(unit.getID(), new Building(unit, place));
        if (unit.isUpgrading() || unit.isResearching()) opponent.seeResearch(type.id, frame);
        if (unit.isStimmed()) opponent.seeTech(TechType.Stim_Packs.id, frame);
        if (type == UnitType.Terran_Wraith && unit.isCloaked()) {
            opponent.seeTech(TechType.Cloaking_Field.id, frame);
        }
    }

    private void noteHome(TilePosition hall) {
        if (!game.getStartLocations().contains(hall)) return;
        home = centreOf(hall);
        for (int across = -10; across <= 10; across += 5) {
            for (int down = -10; down <= 10; down += 5) {
                final TilePosition tile = hall.add(new TilePosition(across, down));
                if (tile.isValid(game) && game.isBuildable(tile)) spotsInMain.put(tile, -Counterplay.HORIZON);
            }
        }
    }

    // The distances, in pixels, are those by which counterplay reads replays. A terrain library does better.
    private int placeOf(Unit building, int frame) {
        final Position position = building.getPosition(), start = nearestPossibleHome(position);
        if (building.getType().isResourceDepot()) {
            for (Unit field : game.getStaticMinerals()) {
                final Position mineral = field.getInitialPosition();
                if (mineral.getDistance(position) <= 320 && mineral.getDistance(start) > 320) {
                    return Counterplay.NATURAL;
                }
            }
        }
        final double distance = position.getDistance(start);
        if (distance <= 900) return Counterplay.MAIN;
        final boolean isEarly = frame <= Counterplay.seconds(300);
        return distance > 1700 && isEarly ? Counterplay.PROXY : Counterplay.ANYWHERE;
    }

    private boolean isAtMyBase(Unit unit) {
        final Position mine = centreOf(game.self().getStartLocation());
        return !unit.getType().isBuilding() && unit.getPosition().getDistance(mine) <= 1200;
    }

    private Position nearestPossibleHome(Position position) {
        if (home != null) return home;
        return game.getStartLocations().stream()
            .filter(start -> !start.equals(game.self().getStartLocation()))
            .map(ForecastingBot::centreOf)
            .min(Comparator.comparingDouble(start -> start.getDistance(position)))
            .orElse(Position.Unknown);
    }

    // Whether four fifths of the ground around his hall was in sight in the last twenty seconds.
    private boolean hasJustSeenHisMain(int frame) {
        spotsInMain.replaceAll((tile, lastSeen) -> game.isVisible(tile) ? frame : lastSeen);
        final int since = frame - Counterplay.seconds(20);
        final long fresh = spotsInMain.values().stream().filter(lastSeen -> lastSeen >= since).count();
        if (fresh == 0 || 5 * fresh < 4 * spotsInMain.size()) return false;
        spotsInMain.replaceAll((tile, lastSeen) -> -Counterplay.HORIZON);
        return true;
    }

    private static Position centreOf(TilePosition hall) {
        return hall.toPosition().add(new Position(64, 48));
    }

    private void report(Counterplay.MemoryStatus status) {
        if (status != Counterplay.MemoryStatus.OK) game.printf("the memory of this opponent: " + status);
    }
}
