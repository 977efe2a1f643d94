/* Choosing a device, and reading the settings. The devices are the test double's GPU if it is
 * there, PoCL's, and the host. */
#include "support/test.h"

#include "device/settings.h"

#include <stdlib.h>

static const char *opened(const char *id) {
    static char chosen[32];
    gw_device *device;
    assert_ok(gw_device_open(id, &device));
    snprintf(chosen, sizeof chosen, "%s", gw_device_info_of(device)->id);
    assert_ok(gw_device_close(device));
    return chosen;
}

static gw_status refused(const char *id) {
    gw_device *device;
    gw_status status = gw_device_open(id, &device);
    assert_null(device);
    return status;
}

TEST(the_list_is_filtered_by_back_end_and_type) {
    assert_string_equal(gw_device_at(0, GW_BACKEND_CPU, 0)->id, "cpu:0");
    assert_string_equal(gw_device_at(0, 0, GW_DEVICE_CPU)->id, "opencl:0");
    assert_string_equal(gw_device_at(1, GW_BACKEND_CPU | GW_BACKEND_OPENCL, 0)->id, "cpu:0");
    assert_null(gw_device_at(0, GW_BACKEND_OPENCL, GW_DEVICE_GPU));
    assert_null(gw_device_at(0, 0, GW_DEVICE_ACCELERATOR));
    assert_status(gw_backend_status(GW_BACKEND_CPU | GW_BACKEND_CUDA), GW_API_GPUWHY,
                  GW_INVALID_ARGUMENT);
}

TEST(an_id_is_read_as_people_type_it) {
    const char *const ids[] = {"opencl:0", "opencl", "OpenCL:0", " opencl:0\r\n", "\"opencl:00\""};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_string_equal(opened(ids[i]), "opencl:0");
    assert_string_equal(opened("cpu"), "cpu:0");
}

TEST(the_id_outranks_the_variable_which_outranks_the_best) {
    assert_string_equal(opened(NULL), gw_device_at(0, GW_BACKEND_CUDA, 0) ? "cuda:0" : "opencl:0");
    setenv("GPUWHY_DEVICE", "cpu", 1);
    assert_string_equal(opened(NULL), "cpu:0");
    assert_string_equal(opened("opencl"), "opencl:0");
    setenv("GPUWHY_DEVICE", "metal", 1);
    assert_why(refused(NULL), "GPUWHY_DEVICE is \"metal\"");
    unsetenv("GPUWHY_DEVICE");
}

TEST(a_wrong_id_gets_the_list) {
    const char *const ids[] = {"opencl:1",   "opencl:",     "opencl:-1",
                               "opencl:0x0", ":0",          "0",
                               "cpu:0:0",    "accelerator", "cpu:99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        gw_status status = refused(ids[i]);
        assert_status(status, GW_API_GPUWHY, GW_NO_SUCH_DEVICE);
        assert_fix(status, "opencl:0 (cpu), cpu:0 (cpu)");
    }
}

TEST(sync_is_on_off_or_refused) {
    bool on;
    setenv("GPUWHY_SYNC", "True\r", 1);
    assert_ok(gwi_sync_setting(&on));
    assert_true(on);
    setenv("GPUWHY_SYNC", "0", 1);
    assert_ok(gwi_sync_setting(&on));
    assert_false(on);
    setenv("GPUWHY_SYNC", "2", 1);
    assert_fix(refused("cpu"), "set GPUWHY_SYNC to 1 or 0");
    unsetenv("GPUWHY_SYNC");
}

int main(void) {
    unsetenv("GPUWHY_DEVICE");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_list_is_filtered_by_back_end_and_type),
        cmocka_unit_test(an_id_is_read_as_people_type_it),
        cmocka_unit_test(the_id_outranks_the_variable_which_outranks_the_best),
        cmocka_unit_test(a_wrong_id_gets_the_list),
        cmocka_unit_test(sync_is_on_off_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
