// Plays a game at the example. Each line of standard input is a unit that stays visible for two seconds:
// frame, id, type, hit points, whether it is completed, and its tile. One without hit points is destroyed.
#include <BWAPI.h>

#include <memory>
#include <utility>

using namespace BWAPI;

extern "C" void gameInit(Game *game);
extern "C" AIModule *newAIModule();

int main() {
    std::vector<std::pair<int, UnitInterface>> sightings;
    int frame, id, type, hitPoints, completed, x, y;
    while (std::scanf("%d %d %d %d %d %d %d", &frame, &id, &type, &hitPoints, &completed, &x, &y) == 7)
        sightings.push_back({frame, {id, type, hitPoints, completed != 0, {x, y}}});

    PlayerInterface terran{{1}, {110, 110}, {}}, unknown{{8}, {}, {}};
    UnitInterface atHome{900, 176, 0, true, {4, 10}}, atNatural{901, 176, 0, true, {10, 38}};
    Game game{0, &terran, &unknown, {{10, 10}, {110, 10}, {110, 110}}, {&atHome, &atNatural}, false};
    gameInit(&game);
    const std::unique_ptr<AIModule> bot(newAIModule());
    bot->onStart();
    for (; game.frame < sightings.back().first + 240; game.frame++) {
        unknown.units.clear();
        game.isScouting = false;
        for (auto &[start, unit] : sightings) {
            if (game.frame < start || game.frame >= start + 48) continue;
            unit.player = &unknown;
            if (unit.hitPoints) unknown.units.push_back(&unit);
            else if (game.frame == start) bot->onUnitDestroy(&unit);
            game.isScouting |= unit.tile == game.starts[0];
        }
        bot->onFrame();
    }
    bot->onEnd(true);
}
