// A stand-in for the few calls of BWAPI 4.4 that the example makes. `game.cpp` fills it with a game.
#pragma once

#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <deque>
#include <string>
#include <vector>

namespace BWAPI {

template <int Pixels> struct Point {
    int x, y;
    constexpr Point(int across = 0, int down = 0) : x(across), y(down) {}
    template <int Other> explicit Point(Point<Other> from)
        : x(from.x * Other / Pixels), y(from.y * Other / Pixels) {}
    bool operator==(Point other) const { return x == other.x && y == other.y; }
    bool operator!=(Point other) const { return !(*this == other); }
    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    double getDistance(Point other) const { return std::hypot(x - other.x, y - other.y); }
    bool isValid() const { return x >= 0 && y >= 0 && x * Pixels < 4096 && y * Pixels < 4096; }
};
using Position = Point<1>;
using TilePosition = Point<32>;
namespace Positions {
constexpr Position Unknown{32000, 32064};
}

struct Type {
    int id;
    int getID() const { return id; }
    bool operator==(Type other) const { return id == other.id; }
};
using Race = Type;
using UpgradeType = Type;
struct UnitType : Type {
    bool isBuilding() const { return id >= 106; }
    bool isResourceDepot() const { return id == 106 || id == 154 || (id >= 131 && id <= 133); }
};
namespace UnitTypes {
constexpr UnitType Terran_Wraith{{8}};
}
namespace TechTypes {
constexpr Type Stim_Packs{0}, Cloaking_Field{9};
}
namespace UpgradeTypes {
inline std::vector<UpgradeType> allUpgradeTypes() { return {{0}, {27}, {61}}; }
} // namespace UpgradeTypes

struct PlayerInterface;

struct UnitInterface {
    int id, type, hitPoints;
    bool completed;
    TilePosition tile;
    PlayerInterface *player = nullptr;
    PlayerInterface *getPlayer() const { return player; }
    int getID() const { return id; }
    UnitType getType() const { return {{type}}; }
    int getHitPoints() const { return hitPoints; }
    bool isCompleted() const { return completed; }
    TilePosition getTilePosition() const { return tile; }
    Position getPosition() const { return Position(tile) + Position(64, 48); }
    Position getInitialPosition() const { return getPosition(); }
    bool isUnderAttack() const { return false; }
    bool isLifted() const { return false; }
    bool isUpgrading() const { return false; }
    bool isResearching() const { return false; }
    bool isStimmed() const { return false; }
    bool isCloaked() const { return false; }
};
using Unit = UnitInterface *;
using Unitset = std::vector<Unit>;

struct PlayerInterface {
    Race race;
    TilePosition start;
    Unitset units;
    Race getRace() const { return race; }
    std::string getName() const { return "../Some Bot"; }
    TilePosition getStartLocation() const { return start; }
    const Unitset &getUnits() const { return units; }
    int allUnitCount(UnitType) const { return 1; }
    int getUpgradeLevel(UpgradeType) const { return 0; }
};
using Player = PlayerInterface *;

struct Game {
    int frame;
    Player me, him;
    std::deque<TilePosition> starts;
    Unitset minerals;
    bool isScouting;
    Player self() const { return me; }
    Player enemy() const { return him; }
    int getFrameCount() const { return frame; }
    const std::deque<TilePosition> &getStartLocations() const { return starts; }
    const Unitset &getStaticMinerals() const { return minerals; }
    bool isVisible(TilePosition) const { return isScouting; }
    bool isBuildable(TilePosition) const { return true; }
    void printf(const char *format, ...) const {
        va_list arguments;
        va_start(arguments, format);
        std::printf("%d ", frame);
        std::vprintf(format, arguments);
        std::printf("\n");
        va_end(arguments);
    }
};
inline Game *BroodwarPtr;
inline Game *&Broodwar = BroodwarPtr;

struct AIModule {
    virtual ~AIModule() = default;
    virtual void onStart() {}
    virtual void onFrame() {}
    virtual void onUnitDestroy(Unit) {}
    virtual void onUnitMorph(Unit) {}
    virtual void onEnd(bool) {}
};

} // namespace BWAPI
