// Plays the effect that is named on the command line for five seconds, as a game would, and prints its last frame.
#include <glimt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(GlimtStatus status) {
    if (status != GLIMT_STATUS_OK) {
        fprintf(stderr, "%s\n", glimt_error_message());
        exit(1);
    }
}

int main(int count, char **arguments) {
    GlimtWorld world;
    GlimtEffect effect;
    GlimtInstance instance;
    check(glimt_world_create(NULL, &world));
    check(glimt_effect_load(world, count > 1 ? arguments[1] : "sparks.jsonc", &effect));
    check(glimt_instance_spawn(effect, NULL, &instance));

    for (int frame = 0; frame < 300; frame++) {
        check(glimt_world_advance(world, 1.0 / 60));
    }

    const GlimtView view = {.eye = {0, 1, 5}, .ahead = {0, 0, -1}};
    GlimtDrawing drawing;
    check(glimt_world_draw(world, &view, &drawing));
    for (size_t index = 0; index < drawing.batch_count; index++) {
        const GlimtBatch batch = drawing.batches[index];
        GlimtGroup group;
        check(glimt_effect_group(batch.effect, batch.group, &group));
        // Here a renderer would draw from drawing.vertices + 4 * batch.first_quad.
        printf("%zu quads of %s\n", batch.quad_count, group.name);
    }

    uint64_t hash;
    check(glimt_world_state_hash(world, &hash));
    printf("state %016" PRIx64 "\n", hash);
    check(glimt_world_destroy(world));
    return 0;
}
