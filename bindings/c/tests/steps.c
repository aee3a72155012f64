// Prints the milliseconds that a step of an effect takes on one thread.
#include <glimt.h>
#include <stdio.h>
#include <time.h>

int main(int count, char **arguments) {
    const GlimtSettings settings = {.threads = 1};
    GlimtWorld world;
    GlimtEffect effect;
    if (count < 2 || glimt_world_create(&settings, &world) || glimt_effect_load(world, arguments[1], &effect) ||
        glimt_instance_play(effect, NULL, NULL)) {
        return fprintf(stderr, "%s\n", glimt_error_message()) > 0;
    }
    struct timespec start, end;
    for (int step = -600; step < 1000; step++) {
        if (step == 0) {
            timespec_get(&start, TIME_UTC);
        }
        glimt_world_step(world);
    }
    timespec_get(&end, TIME_UTC);
    printf("%f\n", (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9);
    return glimt_world_destroy(world);
}
