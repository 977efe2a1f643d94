/* Finds OpenCL's drivers as ocl-icd does, and tries each alone: a loader is silent about one that
 * fails. */
#include "base/files.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"

#include "vendor/opencl.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_PLATFORMS = 16
};

typedef cl_int list_platforms(cl_uint, cl_platform_id *, cl_uint *);
typedef void *find_function(const char *);

/* By the extension cl_khr_icd, a platform starts with a pointer to a table that starts so. */
typedef struct dispatch {
    void *get_platform_ids, *get_platform_info;
    cl_int (*get_device_ids)(cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *);
} dispatch;

static void add_file(const char *path, gwi_icds *icds) {
    if (icds->count == GWI_MOST_ICDS)
        return;
    gwi_icd *icd = &icds->at[icds->count++];
    GWI_KEEP(icd->file, path);
    if (!gwi_read_file(path, "", icd->library, sizeof icd->library))
        snprintf(icd->complaint, sizeof icd->complaint, "cannot be read: %s", strerror(errno));
    icd->library[strcspn(icd->library, "\n")] = '\0';
    if (!*icd->library && !*icd->complaint)
        GWI_KEEP(icd->complaint, "names no library");
}

static void add_folder(const char *folder, gwi_icds *icds) {
    glob_t found = gwi_glob(folder, "/*.icd");
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_file(found.gl_pathv[i], icds);
    globfree(&found);
}

static gwi_path default_folder(const char *root) {
    const char *moved = gwi_variable_value("OPENCL_VENDOR_PATH");
    return moved ? gwi_join(moved, "") : gwi_join(root, "/etc/OpenCL/vendors");
}

gwi_path gwi_place_of_icds(const char *root) {
    const char *vendors = gwi_variable_value("OCL_ICD_VENDORS");
    return vendors ? gwi_join(vendors, "") : default_folder(root);
}

void gwi_find_icds(const char *root, gwi_icds *icds) {
    const char *vendors = gwi_variable_value("OCL_ICD_VENDORS"),
               *moved = gwi_variable_value("OPENCL_VENDOR_PATH");
    gwi_path folder = default_folder(root);
    GWI_KEEP(icds->setting, vendors ? "OCL_ICD_VENDORS" : moved ? "OPENCL_VENDOR_PATH" : "");
    GWI_KEEP(icds->place, vendors ? vendors : folder.text);
    gwi_probe_step("reading %s", icds->place);
    icds->place_exists = gwi_exists(icds->place, "");
    struct stat facts;
    const char *ending = vendors ? strrchr(basename(vendors), '.') : NULL;
    if (!vendors || (stat(vendors, &facts) == 0 && S_ISDIR(facts.st_mode))) {
        add_folder(icds->place, icds);
    } else if (ending && strcmp(ending, ".icd") == 0) {
        gwi_path inside = gwi_join(gwi_join(folder.text, "/").text, vendors);
        add_file(!strchr(vendors, '/') && gwi_exists(inside.text, "") ? inside.text : vendors,
                 icds);
    } else if (strstr(basename(vendors), ".so")) {
        GWI_KEEP(icds->at[0].library, vendors);
        icds->count = 1;
    }
}

static list_platforms *entry_of(void *library) {
    void *symbol = dlsym(library, "clGetExtensionFunctionAddress");
    find_function *find;
    memcpy(&find, &symbol, sizeof find);
    symbol = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    symbol = symbol ? symbol : dlsym(library, "clIcdGetPlatformIDsKHR");
    list_platforms *list;
    memcpy(&list, &symbol, sizeof list);
    return list;
}

gw_status gwi_start_icd(void *facts) {
    gwi_icd *icd = facts;
    gwi_probe_step("loading the OpenCL driver %s", icd->library);
    void *library = dlopen(icd->library, RTLD_LAZY | RTLD_LOCAL);
    list_platforms *list = library ? entry_of(library) : NULL;
    if (!list) {
        GWI_KEEP(icd->complaint, library
                                     ? "it is no OpenCL driver, as it lacks clIcdGetPlatformIDsKHR"
                                     : dlerror());
        return gw_ok();
    }
    gwi_probe_step("starting the OpenCL driver %s", icd->library);
    cl_platform_id platforms[MOST_PLATFORMS] = {0};
    cl_uint count = 0;
    if (list(0, NULL, &count) != 0 || count == 0 || count > MOST_PLATFORMS ||
        list(count, platforms, NULL) != 0)
        return gw_ok();
    icd->platforms = count;
    for (cl_uint i = 0; i < count && platforms[i]; i++) {
        const dispatch *table = *(const dispatch **)platforms[i];
        cl_uint devices = 0;
        if (table && table->get_device_ids &&
            table->get_device_ids(platforms[i], UINT32_MAX, 0, NULL, &devices) == 0)
            icd->devices += devices;
    }
    return gw_ok();
}
