/* Prints the seconds of a forecast (argument 0), of one with every timing (1), or of a sighting (2).
 * Reads games as "faction against frame count", each followed by that many "item frame". */
#include <time.h>

#include "model.h"

enum { MOST_GAMES = 500, ROUNDS = 10, SIGHTINGS = 100 };
static cp_opponent games[MOST_GAMES];
static volatile float sink;

static void work(cp_opponent *game, int frame, int mode) {
    static const int gas[] = {149, 110, 157};
    cp_forecast answer;
    for (int unit = 0; mode == 2 && unit < SIGHTINGS; unit++)
        sink = (float)cp_see_unit(game, gas[cp_faction(game)], unit % 3, frame, 0, 1, CP_MAIN);
    if (mode == 2) return;
    cp_forecast_at(game, frame, &answer);
    sink = answer.labels[cp_likeliest(&answer, CP_LABELLING_STRATEGY)];
    for (int item = 0; mode == 1 && item < CP_ITEMS; item++) {
        const cp_timing timing = cp_timing_of(&answer, item);
        sink = timing.probability + timing.already + (float)(timing.low + timing.median + timing.high);
    }
}

int main(int words, char **arguments) {
    int mode = atoi(arguments[words - 1]), count = 0, faction, against, now, sightings, item, frame;
    for (; count < MOST_GAMES && scanf("%d %d %d %d", &faction, &against, &now, &sightings) == 4; count++) {
        cp_start(&games[count], faction, against, CP_DEFAULT_ERA);
        while (sightings-- && scanf("%d %d", &item, &frame) == 2)
            cp_seen(&games[count], item, CP_NIL, frame, CP_NIL, CP_ANYWHERE);
        cp_looked(&games[count], CP_MAIN, now);
    }
    const clock_t start = clock();
    for (int turn = 0; turn < ROUNDS * count; turn++) work(&games[turn % count], now, mode);
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / ROUNDS / count / (mode == 2 ? SIGHTINGS : 1));
    return 0;
}
