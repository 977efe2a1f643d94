#include "doctor/gather/caches.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum {
    OPEN_FOLDERS = 16,
    ENOUGH_ROOM = 16 << 20
};

gwi_path gwi_divert_caches(void) {
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    const char *temporary = gwi_variable_value("TMPDIR") ? gwi_variable_value("TMPDIR") : "/tmp";
    gwi_path folder = gwi_join(temporary, "/gpuwhy-XXXXXX");
    /* PoCL loads its kernels from the cache, and must not fail for a place that was chosen here. */
    struct statvfs disk;
    if (statvfs(temporary, &disk) != 0 || (disk.f_flag & ST_NOEXEC) ||
        disk.f_bavail * disk.f_frsize < ENOUGH_ROOM || !mkdtemp(folder.text))
        return (gwi_path){""};
    setenv("XDG_CACHE_HOME", folder.text, 1);
    setenv("POCL_CACHE_DIR", folder.text, 1);
    return folder;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void gwi_remove_caches(const gwi_path *folder) {
    if (*folder->text)
        nftw(folder->text, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
