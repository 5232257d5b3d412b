// BWAPI's callbacks wired to counterplay's header. Write the header beside this file with
//
//     counterplay export --out model.h
//
// The bot only watches, and says what it would do. docs/bots.md explains each step.
#include <BWAPI.h>

#include <algorithm>
#include <map>
#include <vector>

#include "model.h"

using namespace BWAPI;

class ForecastingBot : public AIModule {
public:
    void onStart() override {
        enemy = Broodwar->enemy();
        if (!enemy) return; // A replay.
        // A Random's race is Unknown here, and the header then waits for the first sighting.
        // BWAPI runs on patch 1.16.1, so its games are not those of Remastered.
        cp_start(&opponent, enemy->getRace().getID(), Broodwar->self()->getRace().getID(), CP_ERA_CLASSIC);
        report(cp_recall(&opponent, READ_FOLDER, WRITE_FOLDER, enemy->getName().c_str()));
    }

    void onFrame() override {
        if (!enemy) return;
        const int frame = Broodwar->getFrameCount();
        for (Unit unit : enemy->getUnits()) see(unit, frame);
        if (frame % CP_SECONDS(1)) return;

        // BWAPI shows an upgrade while a unit that has it is visible.
        for (UpgradeType upgrade : UpgradeTypes::allUpgradeTypes())
            cp_see_upgrade(&opponent, upgrade.getID(), enemy->getUpgradeLevel(upgrade), frame);
        for (Unit unit : Broodwar->self()->getUnits()) {
            const UnitType type = unit->getType();
            cp_my_unit(&opponent, type.getID(), Broodwar->self()->allUnitCount(type), frame);
        }
        if (hasJustSeenHisMain(frame)) cp_looked(&opponent, CP_MAIN, frame);
        plan(frame);
    }

    void onUnitDestroy(Unit unit) override {
        const int frame = Broodwar->getFrameCount();
        const auto found = buildings.find(unit->getID());
        if (found == buildings.end()) return;
        const Building &last = found->second;
        cp_unit_destroyed(&opponent, last.type.getID(), unit->getID(), frame, last.isCompleted, last.place);
        buildings.erase(found);
    }

    // A Zerg's cancelled building turns back into its Drone, and a lost gas mine into its geyser.
    void onUnitMorph(Unit unit) override {
        if (!unit->getType().isBuilding() || unit->getPlayer() != enemy) onUnitDestroy(unit);
    }

    void onEnd(bool) override {
        if (!enemy) return;
        const int frame = Broodwar->getFrameCount();
        report(cp_remember(&opponent, frame, READ_FOLDER, WRITE_FOLDER, enemy->getName().c_str()));
    }

private:
    static constexpr const char *READ_FOLDER = "bwapi-data/read", *WRITE_FOLDER = "bwapi-data/write";

    struct Spot {
        TilePosition tile;
        int lastSeen;
    };

    // As it was last seen.
    struct Building {
        UnitType type;
        bool isCompleted;
        int place;
    };

    Player enemy = nullptr;
    cp_opponent opponent;
    cp_forecast forecast;
    cp_predicate rush{0.3f, 0.2f, 0}, workerRush{0.6f, 0.4f, 0}, bunkerRush{0.3f, 0.2f, 0};
    cp_predicate gasSteal{0.3f, 0.2f, 0}, attack{0.5f, 0.3f, 0}, mutalisks{0.6f, 0.4f, 0};
    cp_predicate nextTier{0.6f, 0.4f, 0}, detection{0.2f, 0.1f, 0};
    std::map<int, Building> buildings;
    Position home = Positions::Unknown;
    std::vector<Spot> spotsInMain;

    // This is the part that takes the place of frame thresholds.
    void plan(int frame) {
        cp_forecast_at(&opponent, frame, &forecast);
        decide(rush, cp_rush(&forecast, false), "defend a rush");
        decide(workerRush, cp_worker_rush(&forecast), "fight with the workers");
        decide(bunkerRush, cp_bunker_rush(&forecast), "deny the Bunker");
        decide(gasSteal, cp_gas_steal(&forecast), "guard the geyser");
        if (decide(attack, cp_within(&forecast, CP_ITEM_ATTACK, CP_SECONDS(90)), "brace for his attack"))
            reportArmy();
        decide(mutalisks, cp_within(&forecast, CP_ITEM_MUTALISK, CP_SECONDS(120)), "prepare for mutalisks");
        decide(nextTier, cp_next_tier_within(&forecast, CP_SECONDS(60)), "expect his next tier");
        decide(detection, cp_needs_detection(&forecast, CP_SECONDS(60)), "start detection");
    }

    void reportArmy() {
        const int fighters[] = {
            CP_ITEM_ZERGLING, CP_ITEM_HYDRALISK, CP_ITEM_MARINE, CP_ITEM_ZEALOT, CP_ITEM_DRAGOON};
        const int due = cp_timing_of(&forecast, CP_ITEM_ATTACK).median;
        for (int unit : fighters)
            if (const int count = cp_count_of(&forecast, unit, std::max(due, forecast.frame)).median)
                Broodwar->printf("expect: %d x %s", count, cp_item_name(unit));
    }

    // Whether it has just begun to hold.
    bool decide(cp_predicate &predicate, float probability, const char *what) {
        const int held = predicate.holds;
        if (cp_holds(&predicate, probability) != held)
            Broodwar->printf("%s: %s", held ? "stop" : "now", what);
        return predicate.holds && !held;
    }

    void see(Unit unit, int frame) {
        const UnitType type = unit->getType();
        if (type.isResourceDepot() && home == Positions::Unknown) noteHome(unit->getTilePosition());
        // Damage would make a building look younger than it is.
        const int hitPoints = unit->isUnderAttack() ? 0 : unit->getHitPoints();
        const bool stands = type.isBuilding() && !unit->isLifted();
        const int place = stands ? placeOf(unit, frame) : isAtMyBase(unit) ? CP_PROXY : CP_ANYWHERE;
        cp_see_unit(&opponent, type.getID(), unit->getID(), frame, hitPoints, unit->isCompleted(), place);
        if (stands) buildings[unit->getID()] = {type, unit->isCompleted(), place};
        if (unit->isUpgrading() || unit->isResearching()) cp_see_research(&opponent, type.getID(), frame);
        if (unit->isStimmed()) cp_see_tech(&opponent, TechTypes::Stim_Packs.getID(), frame);
        if (type == UnitTypes::Terran_Wraith && unit->isCloaked())
            cp_see_tech(&opponent, TechTypes::Cloaking_Field.getID(), frame);
    }

    void noteHome(TilePosition hall) {
        const auto &starts = Broodwar->getStartLocations();
        if (std::find(starts.begin(), starts.end(), hall) == starts.end()) return;
        home = centreOf(hall);
        for (int across = -10; across <= 10; across += 5)
            for (int down = -10; down <= 10; down += 5) {
                const TilePosition tile = hall + TilePosition(across, down);
                if (tile.isValid() && Broodwar->isBuildable(tile)) spotsInMain.push_back({tile, -CP_HORIZON});
            }
    }

    // The distances, in pixels, are those by which counterplay reads replays. A terrain library does better.
    int placeOf(Unit building, int frame) const {
        const Position position = building->getPosition(), start = nearestPossibleHome(position);
        if (building->getType().isResourceDepot())
            for (Unit field : Broodwar->getStaticMinerals()) {
                const Position mineral = field->getInitialPosition();
                if (mineral.getDistance(position) <= 320 && mineral.getDistance(start) > 320)
                    return CP_NATURAL;
            }
        const double distance = position.getDistance(start);
        if (distance <= 900) return CP_MAIN;
        return distance > 1700 && frame <= CP_SECONDS(300) ? CP_PROXY : CP_ANYWHERE;
    }

    static bool isAtMyBase(Unit unit) {
        const Position mine = centreOf(Broodwar->self()->getStartLocation());
        return !unit->getType().isBuilding() && unit->getPosition().getDistance(mine) <= 1200;
    }

    Position nearestPossibleHome(Position position) const {
        if (home != Positions::Unknown) return home;
        Position nearest = Positions::Unknown; // Far outside any map.
        for (TilePosition start : Broodwar->getStartLocations())
            if (start != Broodwar->self()->getStartLocation()
                && centreOf(start).getDistance(position) < nearest.getDistance(position))
                nearest = centreOf(start);
        return nearest;
    }

    // Whether four fifths of the ground around his hall was in sight in the last twenty seconds.
    bool hasJustSeenHisMain(int frame) {
        size_t fresh = 0;
        for (Spot &spot : spotsInMain) {
            if (Broodwar->isVisible(spot.tile)) spot.lastSeen = frame;
            fresh += frame - spot.lastSeen <= CP_SECONDS(20);
        }
        if (!fresh || 5 * fresh < 4 * spotsInMain.size()) return false;
        for (Spot &spot : spotsInMain) spot.lastSeen = -CP_HORIZON;
        return true;
    }

    static Position centreOf(TilePosition hall) { return Position(hall) + Position(64, 48); }

    static void report(cp_memory_status status) {
        if (status == CP_MEMORY_DAMAGED) Broodwar->printf("the memory of this opponent is damaged");
        if (status > CP_MEMORY_DAMAGED) Broodwar->printf("the memory of this opponent cannot be used");
    }
};

#ifdef _WIN32
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C"
#endif

EXPORTED void gameInit(Game *game) { BroodwarPtr = game; }
EXPORTED AIModule *newAIModule() { return new ForecastingBot(); }
