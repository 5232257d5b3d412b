/* Prints the mean seconds of a cps_observe that predicts, with one cps_where_to_run.
 * The argument is a case base.
 * Reads cycles as the cycle's number, the ball's "x y vx vy", and 22 players' "x y vx vy body". */
#include <time.h>

#include "predictor.h"

int main(int words, char **arguments) {
    cps_predictor *predictor = NULL;
    cps_view view;
    cps_prediction next;
    cps_meeting run;
    cps_player player = {0};
    double seconds = 0;
    int cycle, steps = 0;
    if (cps_load(&predictor, arguments[words - 1])) return 1;
    while (scanf("%d", &cycle) == 1) {
        cps_view_init(&view, cycle);
        if (scanf("%lf %lf %lf %lf", &view.ball.x, &view.ball.y, &view.ball.vx, &view.ball.vy) != 4) return 1;
        for (int place = 0; place < 22; place++)
            if (scanf("%lf %lf %lf %lf %lf", &player.x, &player.y, &player.vx, &player.vy, &player.body) == 5)
                cps_add_player(&view, place / 11, place % 11 + 1, player);
        const clock_t start = clock();
        if (!cps_observe(predictor, &view, CPS_LEFT, &next)) continue;
        cps_where_to_run(predictor, &view.players[CPS_RIGHT][5], &run);
        seconds += (double)(clock() - start) / CLOCKS_PER_SEC;
        steps++;
    }
    printf("%g\n", seconds / steps);
    return 0;
}
