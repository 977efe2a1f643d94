/* As a program or a plug-in, it reaches a different function of the library in each way. */
#include "stand_in.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

setter *in_data = cublasSetAtomicsMode;
setter *const in_constant_data = cublasSetPointerMode_v2;

int main(void) {
    setter *const *volatile constant = &in_constant_data;
    setter *looked_up = (setter *)dlsym(RTLD_DEFAULT, "cublasSetSmCountTarget");
    EXPECT(in_data == cublasSetAtomicsMode && *constant == cublasSetPointerMode_v2);
    EXPECT(looked_up == cublasSetSmCountTarget && own_address() == cublasSetMathMode);
    EXPECT(LAUNCH(NULL) == 0);
    FAIL(cublasSetMathMode);
    FAIL(in_data);
    FAIL(*constant);
    FAIL(looked_up);
    FAIL(cublasSetFutureMode);

    Dl_info info, more;
    struct link_map *map;
    EXPECT(dladdr((void *)looked_up, &info));
    EXPECT(dladdr1((void *)looked_up, &more, (void **)&map, RTLD_DL_LINKMAP));
    printf("%s in %s, %s in %s, %s\n", info.dli_sname, info.dli_fname, more.dli_sname,
           more.dli_fname, map->l_name);
    EXPECT(info.dli_saddr == (void *)looked_up);
    return 0;
}
