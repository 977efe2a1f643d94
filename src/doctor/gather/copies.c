/* Finds the copies of the GPU libraries. Which one loads is not worked out, but tried. */
#include "base/numbers.h"
#include "doctor/gather/files.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const stems[] = {"libcuda.so",  "libnvidia-ml.so", "libcudart.so",
                                    "libnvrtc.so", "libcublas.so",    "libcudnn.so",
                                    "libnccl.so",  "libOpenCL.so"};

/* WSL, Google Kubernetes Engine, NixOS, and Jetson old and new. */
static const char *const drivers_aside[] = {
    "/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/run/opengl-driver/lib",
    "/usr/lib/aarch64-linux-gnu/tegra", "/usr/lib/aarch64-linux-gnu/nvidia"};

/* A name that programs ask for has one number. Up to CUDA 11, the toolkit's had two. */
static bool is_asked_for(const char *name, const char *file) {
    if (strcmp(name, "libcuda.so") == 0)
        return strstr(file, "/stubs/") != NULL;
    for (size_t i = 0; i < GWI_COUNT(stems); i++) {
        size_t length = strlen(stems[i]);
        if (strncmp(name, stems[i], length) != 0 || name[length] != '.')
            continue;
        char *rest;
        long major = strtol(name + length + 1, &rest, 10);
        bool has_minor = major >= 9 && major <= 11 && *rest == '.' && rest[1] && !rest[2];
        return major > 0 && (!*rest || has_minor);
    }
    return false;
}

/* The loader passes over a library of the other word size. */
static bool has_other_class(const char *file) {
    char head[EI_NIDENT] = "";
    gwi_read_file(file, "", head, sizeof head);
    return strncmp(head, ELFMAG, SELFMAG) == 0 &&
           head[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
}

static void add_copy(const char *path, gwi_search_step origin, gwi_copies *copies) {
    char file[PATH_MAX];
    const char *name = basename(path);
    if (copies->count == GWI_MOST_COPIES || name == path || !is_asked_for(name, "/stubs/") ||
        !realpath(path, file) || !is_asked_for(name, file) || has_other_class(file))
        return;
    for (const gwi_copy *it = copies->at; it < copies->at + copies->count; it++) {
        if (strcmp(it->name, name) == 0 && strcmp(it->file, file) == 0)
            return;
    }
    gwi_copy *copy = &copies->at[copies->count++];
    GWI_KEEP(copy->name, name);
    GWI_KEEP(copy->file, file);
    gwi_keep(copy->folder, sizeof copy->folder, path, (size_t)(name - path) - 1);
    copy->origin = origin;
}

static void add_matches(const char *folder, const char *pattern, gwi_search_step origin,
                        gwi_copies *copies) {
    gwi_probe_step("reading the folder %s", folder);
    glob_t found = gwi_glob(folder, pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_copy(found.gl_pathv[i], origin, copies);
    globfree(&found);
}

static void add_library_path(gwi_copies *copies) {
    for (const char *at = gwi_variable_value("LD_LIBRARY_PATH"); at;) {
        char folder[PATH_MAX];
        size_t length = strcspn(at, ":;");
        gwi_keep(folder, sizeof folder, at, length);
        add_matches(length ? folder : ".", "/lib*.so*", GWI_FROM_SETTING, copies);
        at = at[length] ? at + length + 1 : NULL;
    }
}

/* In each of its formats, the cache holds every path as a string that NUL ends. */
static void add_cached(const char *root, gwi_copies *copies) {
    FILE *cache = fopen(gwi_join(root, "/etc/ld.so.cache").text, "re");
    char *string = NULL;
    size_t capacity = 0;
    while (cache && getdelim(&string, &capacity, '\0', cache) > 0) {
        if (*string == '/')
            add_copy(string, GWI_FROM_SYSTEM, copies);
    }
    free(string);
    if (cache)
        fclose(cache);
}

static void add_loaders_folders(gwi_copies *copies) {
    void *self = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    Dl_serinfo *folders = dlinfo(self, RTLD_DI_SERINFOSIZE, &size) ? NULL : malloc(size.dls_size);
    if (!folders)
        return;
    *folders = size;
    const Dl_serpath *each = folders->dls_serpath;
    unsigned count = dlinfo(self, RTLD_DI_SERINFO, folders) == 0 ? folders->dls_cnt : 0;
    for (unsigned i = 0; i < count; i++)
        add_matches(each[i].dls_name, "/lib*.so*", GWI_FROM_SYSTEM, copies);
    free(folders);
}

void gwi_find_copies(const char *root, gwi_copies *copies) {
    add_library_path(copies);
    add_cached(root, copies);
    add_loaders_folders(copies);
    for (size_t i = 0; i < GWI_COUNT(drivers_aside); i++)
        add_matches(gwi_join(root, drivers_aside[i]).text, "/libcuda.so.1", GWI_OFF_PATH, copies);
    const char *python = gwi_variable_value("VIRTUAL_ENV");
    python = python ? python : gwi_variable_value("CONDA_PREFIX");
    if (python)
        add_matches(python, "/lib/python*/site-packages/nvidia/*/lib/lib*.so*", GWI_FROM_PYTHON,
                    copies);
}

gw_status gwi_load_copy(void *facts) {
    gwi_copy *copy = facts;
    gwi_probe_step("loading %s", copy->name);
    void *handle = dlopen(copy->name, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *loaded;
    char file[PATH_MAX];
    if (!handle)
        GWI_KEEP(copy->complaint, dlerror());
    else if (dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 && realpath(loaded->l_name, file))
        GWI_KEEP(copy->file, file);
    return gw_ok();
}
