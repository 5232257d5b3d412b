/* Calls the header as lines on standard input say, and prints one line of numbers for each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

static void print_timing(cp_timing timing) {
    printf(" %.7g %.7g %d %d", timing.probability, timing.already, timing.known, timing.earliest);
    printf(" %d %d %d", timing.low, timing.median, timing.high);
}

int main(void) {
    static char line[8192], verb[16], read_folder[2048], write_folder[2048];
    cp_opponent opponent;
    cp_forecast forecast;
    cp_predicate predicate = {0.6f, 0.4f, 0};
    while (fgets(line, sizeof line, stdin)) {
        int n[6] = {0, 0, 0, 0, 0, 0};
        double share = 0;
        line[strcspn(line, "\n")] = '\0';
        sscanf(line, "%15s %d %d %d %d %d %d", verb, &n[0], &n[1], &n[2], &n[3], &n[4], &n[5]);
        const char *text = strchr(line, '|') ? strchr(line, '|') + 1 : "";
        share = atof(text);
#define IS(name) (!strcmp(verb, name))
        if (IS("start")) cp_start(&opponent, n[0], n[1], n[2]);
        if (IS("unit")) printf("%d", cp_see_unit(&opponent, n[0], n[1], n[2], n[3], n[4], n[5]));
        if (IS("upgrade")) printf("%d", cp_see_upgrade(&opponent, n[0], n[1], n[2]));
        if (IS("tech")) printf("%d", cp_see_tech(&opponent, n[0], n[1]));
        if (IS("looked")) printf("%d", cp_looked(&opponent, n[0], n[1]));
        if (IS("seen")) printf("%d", cp_seen(&opponent, n[0], n[1], n[2], share, n[3]));
        if (IS("ordered")) printf("%d", cp_ordered(&opponent, n[0], n[1], n[2]));
        if (IS("absent")) printf("%d", cp_absent(&opponent, n[0], n[1], n[2]));
        if (IS("research")) printf("%d", cp_see_research(&opponent, n[0], n[1]));
        if (IS("gone")) printf("%d", cp_unit_destroyed(&opponent, n[0], n[1], n[2], n[3], n[4]));
        if (IS("my_unit")) printf("%d", cp_my_unit(&opponent, n[0], n[1], n[2]));
        if (IS("glanced")) printf("%d", cp_glanced(&opponent, n[0], n[1]));
        if (IS("count")) printf("%d", cp_seen_count(&opponent, n[0], n[1], n[2], n[3]));
        if (IS("supply")) printf("%d", cp_seen_at_supply(&opponent, n[0], n[1], n[2], n[3]));
        if (IS("missed")) printf("%d", cp_absent_at_a_glance(&opponent, n[0], n[1], n[2]));
        if (IS("destroyed")) printf("%d", cp_destroyed(&opponent, n[0], n[1], n[2], n[3]));
        if (IS("cancelled")) printf("%d", cp_cancelled(&opponent, n[0], n[1], n[2], n[3]));
        if (IS("mine")) printf("%d", cp_mine(&opponent, n[0], n[1]));
        if (IS("holds")) printf("%d", cp_holds(&predicate, (float)share));
        if (IS("read")) snprintf(read_folder, sizeof read_folder, "%.2000s", text);
        if (IS("write")) snprintf(write_folder, sizeof write_folder, "%.2000s", text);
        if (IS("remember")) printf("%d", (int)cp_remember(&opponent, n[0], read_folder, write_folder, text));
        if (IS("recall")) {
            printf("%d", (int)cp_recall(&opponent, read_folder, write_folder, text));
            printf(" %d", opponent.games_recalled);
        }
        if (IS("item") || IS("label"))
            for (const char *name = IS("item") ? cp_item_name(n[0]) : cp_label_name(n[0]); *name; name++)
                printf(" %d", (unsigned char)*name);
        if (IS("forecast")) {
            cp_forecast_at(&opponent, n[0], &forecast);
            printf("%d %d", forecast.frame, cp_faction(&opponent));
            for (int label = 0; label < CP_LABELS; label++) printf(" %.7g", forecast.labels[label]);
        }
        if (IS("labelling")) printf("%d %d", forecast.settled[n[0]], cp_likeliest(&forecast, n[0]));
        if (IS("timing")) print_timing(cp_timing_of(&forecast, n[0]));
        if (IS("ready")) print_timing(cp_ready_timing_of(&forecast, n[0]));
        if (IS("quantile")) printf("%d", cp_quantile(&forecast, n[0], (float)share));
        if (IS("within")) {
            printf("%.7g %.7g", cp_within(&forecast, n[0], n[1]), cp_ready_within(&forecast, n[0], n[1]));
            printf(" %.7g", cp_warning(&forecast, n[0], n[1], n[1] / 4));
            printf(" %.7g %.7g", cp_next_tier_within(&forecast, n[1]), cp_needs_detection(&forecast, n[1]));
        }
        if (IS("rushes")) {
            printf("%.7g %.7g %.7g", cp_rush(&forecast, 0), cp_rush(&forecast, 1), cp_worker_rush(&forecast));
            printf(" %.7g %.7g", cp_bunker_rush(&forecast), cp_gas_steal(&forecast));
        }
        if (IS("army")) {
            const cp_count count = cp_count_of(&forecast, n[0], n[1]);
            printf("%d %d %d %d", count.low, count.median, count.high, count.most);
        }
        printf("\n");
    }
    return 0;
}
