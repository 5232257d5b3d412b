/* Runs the exported header for the tests and the benchmark.
 *
 *     twin VIEWS SIDE START SAVE    START is a capacity or a case base. Prints a line for each prediction,
 *                                   and to standard error the seconds of each other step.
 *     twin CASES...                 with any other number of arguments: tries to load each file.
 */
#include "predictor.h"

#include <time.h>

enum { RUNNER = 6 }; /* Who wants to meet the ball, where there is no observer. */

static int read_doubles(FILE *file, void *into, size_t bytes) { return fread(into, bytes, 1, file) == 1; }

static int read_view(FILE *file, cps_view *view) {
    double head[6], player[5];
    if (!read_doubles(file, head, sizeof head)) return 0;
    cps_view_init(view, (int)head[0]);
    view->play_mode = (int)head[1];
    view->ball_seen = (int)head[2];
    view->observer_side = (int)head[3];
    view->observer_unum = (int)head[4];
    read_doubles(file, &view->ball, sizeof view->ball);
    read_doubles(file, &view->server, sizeof view->server);
    for (int n = 0; n < (int)head[5]; n++) {
        cps_player state;
        cps_known_player *known;
        if (!read_doubles(file, player, sizeof player) || !read_doubles(file, &state, sizeof state)) return 0;
        if (!(known = cps_add_player(view, (int)player[0], (int)player[1], state))) return 0;
        known->seen = (int)player[2];
        known->kicked = (int)player[3];
        known->frozen = (int)player[4];
        read_doubles(file, &known->type, sizeof known->type);
    }
    return 1;
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void print_passing(const cps_passing *passing, const cps_meeting *meeting) {
    const cps_likely_path *likeliest = passing->likely_paths;
    for (int n = 0; n < 3; n++) printf(" %.9g", passing->plays[n]);
    for (int n = 0; n < 11; n++) printf(" %.9g", passing->receivers[n]);
    printf(" %.9g %.9g %.9g", passing->out_of_sight, likeliest->probability, meeting->chance);
    for (int n = 0; n < CPS_HORIZON; n++)
        printf(" %.9g %.9g %.9g", passing->path[n].x, passing->path[n].y, passing->path_radius[n]);
    printf(" %d %d %d %.9g", passing->receiver, passing->likely_count, likeliest->receiver, likeliest->path[9].x);
    printf(" %.9g %.9g %d\n", meeting->spot.x, meeting->spot.y, meeting->cycles);
}

static int run(const char *views, int side, const char *start, const char *save) {
    cps_predictor *predictor = cps_new(atoi(start));
    const char *fault = predictor ? NULL : cps_load(&predictor, start);
    FILE *file = fopen(views, "rb");
    cps_view view;
    cps_prediction next;
    while (!fault && read_view(file, &view)) {
        double started = cpu_seconds();
        cps_meeting meeting = {{0.0, 0.0}, 0, 0.0};
        const cps_known_player *runner = &view.players[1 - side][view.observer_unum ? view.observer_unum - 1 : RUNNER - 1];
        if (!cps_observe(predictor, &view, side, &next)) {
            fprintf(stderr, "%.9f\n", cpu_seconds() - started);
            continue;
        }
        cps_where_to_run(predictor, runner, &meeting);
        printf("%.9f %d %d %d", cpu_seconds() - started, view.cycle, next.unum, next.action.kind);
        for (int kind = 0; kind < 3; kind++)
            printf(" %.17g %.17g %.17g", next.probabilities[kind], next.actions[kind].power, next.actions[kind].angle);
        printf(" %.17g %.17g %.17g %.17g", next.ball.x, next.ball.y, next.ball_radius, next.actions[CPS_DASH].spin);
        print_passing(&next.passing, &meeting);
    }
    if (fault || (fault = cps_save(predictor, save))) fprintf(stderr, "%s\n", fault);
    fclose(file);
    cps_free(predictor);
    return fault != NULL;
}

int main(int count, char **arguments) {
    if (count == 5) return run(arguments[1], atoi(arguments[2]), arguments[3], arguments[4]);
    for (int n = 1; n < count; n++) {
        cps_predictor *predictor = NULL;
        const char *fault = cps_load(&predictor, arguments[n]);
        if (fault) puts(fault);
        else printf("%d\n", cps_size(predictor));
        cps_free(predictor);
    }
    return 0;
}
