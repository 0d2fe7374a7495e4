#include "landmarks/networks.h"

#include "fixtures.h"

static const struct {
    const fw_network *network;
    const char *file;
    size_t side, counts[2];
} NETWORKS[] = {
    {&FW_FACE_DETECTOR, "detector.f32", 128, {896 * 16, 896}},
    {&FW_FACE_LANDMARKER, "landmarker.f32", 192, {468 * 3, 1}},
};

TEST_EACH(outputs_equal_those_of_an_interpreter_in_numpy, FW_LENGTH(NETWORKS)) {
    const fw_network *network = NETWORKS[row].network;
    size_t inputs = 3 * NETWORKS[row].side * NETWORKS[row].side;
    fw_bytes file = read_fixture(ctx, arena, NETWORKS[row].file);
    EXPECT(file.size == sizeof(float) * (inputs + NETWORKS[row].counts[0] + NETWORKS[row].counts[1]));

    /* Whatever was in the workspace must not matter. */
    float *workspace = FW_NEW_UNSET(ctx, arena, float, network->workspace_size);
    memset(workspace, 0xff, network->workspace_size * sizeof(float));
    memcpy(workspace + network->layers[0].input.offset, file.data, inputs * sizeof(float));
    fw_run_network(network, workspace);

    const float *expected = (const float *)file.data + inputs;
    for (size_t output = 0; output < 2; output++)
        for (size_t i = 0; i < NETWORKS[row].counts[output]; i++, expected++)
            EXPECT_NEAR(workspace[network->outputs[output] + i], *expected, 2e-3 + 1e-4 * fabsf(*expected));
}
