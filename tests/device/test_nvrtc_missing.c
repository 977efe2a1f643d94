#include "support/test.h"

#include "device/cuda/nvrtc.h"

/* No NVRTC that gpuwhy can use is as old as this driver, whatever is installed. */
TEST(a_driver_without_its_nvrtc_is_told_which_to_install) {
    gwi_cuda_target target = {.compute_capability = 70, .driver_version = 10020};
    gwi_source source = {.name = "empty.cu", .text = ""};
    gw_status status = gwi_nvrtc_compile(target, &source, "", "", &(gwi_cuda_code){0});
    assert_status(status, GW_API_GPUWHY, GW_NO_COMPILER);
    assert_rule(status, "nvrtc-missing");
    assert_fix(status, "the NVRTC of CUDA 10");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_without_its_nvrtc_is_told_which_to_install),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
