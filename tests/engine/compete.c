/* Competitive learning in vectors, against the rule written out. */
#include "support.h"

#include "core/linalg.h"
#include "core/random.h"
#include "kernels/online.h"

enum { MOST_K = 19, MOST_D = 9, STEPS = 300 };

static double plain_step(const struct competitors *c, double centres[][MOST_D + 1], const double *x,
                         double decay) {
    size_t winner = 0, rival = 0;
    double least = INFINITY, second = INFINITY;
    for (size_t j = 0; j < c->k; j++) {
        double score = centres[j][c->d] * squared_distance(c->d, x, centres[j]);
        if (score < least)
            rival = winner, second = least, winner = j, least = score;
        else if (score < second)
            rival = j, second = score;
    }
    double square = squared_distance(c->d, x, centres[winner]);
    for (size_t a = 0; a < c->d; a++) {
        centres[winner][a] += decay * c->rate * (x[a] - centres[winner][a]);
        if (second < c->reach)
            centres[rival][a] -= decay * c->rival_rate * (x[a] - centres[rival][a]);
    }
    centres[winner][c->d] += c->win;
    return square;
}

static void check(enum isa isa, struct competitors c, struct random *random) {
    double units[3 * MAX_LANES * (MOST_D + 1)] = {0}, centres[MOST_K][MOST_D + 1];
    double cells[STEPS][MOST_D], decays[STEPS], error = 0;
    const double *rows[STEPS];
    c.units = units;
    for (size_t j = 0; j < 3 * MAX_LANES; j++)
        units[unit_place(j, c.d + 1) + c.d * MAX_LANES] = 1;
    for (size_t j = 0; j < c.k; j++)
        for (size_t a = 0; a <= c.d; a++)
            centres[j][a] = units[unit_place(j, c.d + 1) + a * MAX_LANES] =
                a < c.d ? random_normal(random) : 1;
    for (size_t t = 0; t < STEPS; t++) {
        for (size_t a = 0; a < c.d; a++)
            cells[t][a] = random_normal(random);
        rows[t] = cells[t];
        decays[t] = random_uniform(random);
        error += plain_step(&c, centres, rows[t], decays[t]);
    }
    assert_close(error, compete_kernels(isa)->learn(&c, &(struct step_batch){STEPS, rows, decays}),
                 1e-9);
    for (size_t j = 0; j < c.k; j++)
        for (size_t a = 0; a <= c.d; a++)
            assert_close(centres[j][a], units[unit_place(j, c.d + 1) + a * MAX_LANES], 1e-12);
}

static void every_rule_matches_at_every_size(void **state) {
    (void)state;
    const struct competitors rules[] = {{.win = 0, .reach = 1e9},
                                        {.win = 1, .reach = 1e9},
                                        {.win = 1, .rival_rate = 0.02, .reach = 1e9},
                                        {.win = 1, .rival_rate = 0.5, .reach = 100}};
    struct random random = random_stream(1, 0);
    for (size_t i = 0; i < COUNT_OF(rules) * MOST_K * MOST_D; i++) {
        struct competitors c = rules[i % COUNT_OF(rules)];
        c.k = 1 + i / COUNT_OF(rules) % MOST_K;
        c.d = 1 + i / COUNT_OF(rules) / MOST_K;
        c.rate = 0.1;
        for (int isa = 0; isa <= (int)isa_detect(); isa++)
            check((enum isa)isa, c, &random);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_rule_matches_at_every_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
