/* Runs the tests that support.h's macros register. */
#include <stdlib.h>

#include "support.h"

enum {
    TIMEOUT_SECONDS = 120 /* ends a hang; it says nothing about speed */
};

static SRunner *runner;

/* A file's constructors run one after another, so a new file name starts a new suite. */
void register_test(const char *file, const TTest *test, int rows) {
    static const char *current_file = "";
    static Suite *suite;
    static char names[64 * FW_KIB]; /* check borrows them */
    static char *next_name = names;
    if (!runner)
        runner = srunner_create(NULL);
    if (strcmp(file, current_file) != 0) {
        current_file = file;
        suite = suite_create(next_name);
        next_name = (char *)mempcpy(next_name, basename(file), strcspn(basename(file), ".")) + 1;
        srunner_add_suite(runner, suite);
    }
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    tcase_add_loop_test(group, test, 0, rows);
    suite_add_tcase(suite, group);
}

/* OpenBLAS's own. */
void openblas_set_num_threads(int count);

int main(void) {
    openblas_set_num_threads(1); /* as in the program */
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
