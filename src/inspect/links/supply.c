/* The packages that supply a library that is missing or too old. */
#include "inspect/links/copies.h"
#include "inspect/packages/mend.h"

#include <stdio.h>

enum {
    MOST_SUPPLIED = 24,
    FIRST_CUDA_IN_WHEELS = 11,
    FIRST_CUDA_IN_PARTS = 12, /* in conda-forge */
    FIRST_CUDA_WITHOUT_SUFFIX = 13
};

static const gwi_package *user_package(const gwi_link_judge *judge, const gwi_loaded *missing) {
    const gwi_package *owner =
        gwi_owner_of(&judge->subject->environment, gwi_user_path(judge, missing));
    return owner ? owner : judge->load->package;
}

/* Such as libcudart.so.13, where libcudart.so.12 is wanted. Empty if there is none. */
static gwi_path other_major(const gwi_link_judge *judge, const gwi_loaded *missing) {
    gwi_stem stem = gwi_stem_of(missing->name);
    gwi_strings paths =
        gwi_copies_aside(judge, gwi_user_of(missing), gwi_join(stem.text, ".so.[0-9]*").text);
    gwi_path found = {""};
    GWI_EACH_STRING(it, paths) {
        const char *name = basename(it);
        if (!*found.text && strncmp(name, missing->name, strlen(missing->name)) != 0)
            found = gwi_join(it, "");
    }
    free(paths.text);
    return found;
}

static int cuda_of(const gwi_link_judge *judge, const gwi_loaded *missing) {
    int cuda = gwi_cuda_of_library(missing->name);
    const gwi_loaded *user = gwi_user_of(missing);
    for (size_t i = 0; !cuda && user && user->file && i < user->file->needed.count; i++)
        cuda = gwi_cuda_of_library(user->file->needed.at[i]);
    GWI_EACH(it, judge->subject->parts) {
        cuda = !cuda && user && strcmp(it->path, user->path) == 0 ? it->code.toolkit / 1000 : cuda;
    }
    const gwi_package *package = user_package(judge, missing);
    cuda = cuda || !package ? cuda : package->cuda / 1000;
    GWI_EACH(it, judge->subject->parts) {
        cuda = !cuda && package && it->package == package ? it->code.toolkit / 1000 : cuda;
    }
    return cuda;
}

typedef struct supply {
    gwi_strings packages;
    bool is_for_conda;
    int cuda;
    bool is_required; /* by the package, which then knows where to find it */
} supply;

static void add_supply(const gwi_link_judge *judge, const gwi_loaded *missing, supply *all) {
    const gwi_gpu_library *library = gwi_gpu_library_named(missing->name);
    int cuda = cuda_of(judge, missing);
    if (!*library->pip || cuda < FIRST_CUDA_IN_WHEELS)
        return;
    all->cuda = cuda;
    char wheel[256], pin[32] = "";
    bool has_suffix = library->is_suffixed || cuda < FIRST_CUDA_WITHOUT_SUFFIX;
    snprintf(wheel, sizeof wheel, has_suffix ? "%s-cu%d" : "%s", library->pip, cuda);
    const char *ending = strstr(missing->name, ".so.");
    long major = ending ? strtol(ending + strlen(".so."), NULL, 10) : 0;
    if (major > 1 && (library->is_suffixed || !has_suffix))
        snprintf(pin, sizeof pin, "==%ld.*", major);
    if (*library->before)
        snprintf(pin, sizeof pin, "<%s", library->before);
    const gwi_package *package = user_package(judge, missing);
    const char *python = judge->subject->environment.python;
    gwi_requirement required;
    gwi_path wanted = gwi_join(wheel, pin);
    if (all->is_for_conda && cuda < FIRST_CUDA_IN_PARTS && !library->is_suffixed) {
        wanted = gwi_join("cudatoolkit", "");
    } else if (all->is_for_conda) {
        wanted = gwi_join(library->conda, library->is_suffixed || *library->before ? pin : "");
    } else if (package && gwi_requirement_of(package, wheel, python, &required)) {
        wanted = gwi_join(wheel, required.specifiers);
        all->is_required = true;
    }
    if (!all->is_for_conda || *library->conda)
        gwi_add_string(&all->packages, wanted.text);
}

/* A package that preloads some of the vendor's wheels knows where the others are too. */
static bool preloads_wheels(const gwi_link_judge *judge, const gwi_package *package) {
    GWI_EACH(it, judge->closure) {
        if ((*it)->file && (*it)->found_by == GWI_BY_PATH && gwi_gpu_library_named((*it)->path))
            return package && package->requirements.size;
    }
    return false;
}

static gwi_path how_to_install(const gwi_link_judge *judge, const supply *all,
                               const gwi_package *package) {
    if (!all->packages.text)
        return (gwi_path){"install that release of it, and add its folder to LD_LIBRARY_PATH"};
    gwi_mending it;
    gwi_start_mending(&it, &judge->subject->environment, package ? package : &(gwi_package){0});
    gwi_putf(&it.text, package ? "run `" : "install the toolkit of CUDA %d, or run `", all->cuda);
    gwi_put_install(&it);
    GWI_EACH_STRING(name, all->packages) {
        gwi_put_wanted(&it, "%s", name);
    }
    if (all->is_for_conda)
        gwi_putf(&it.text, " cuda-version=%d -c conda-forge", all->cuda);
    gwi_put(&it.text, all->is_required || all->is_for_conda || preloads_wheels(judge, package)
                          ? "`"
                          : "`, and add the libraries' folders to LD_LIBRARY_PATH");
    gwi_finish(&it.text);
    return gwi_join(it.room, "");
}

void gwi_fix_by_installing(const gwi_link_judge *judge, gw_status problem, gwi_loaded_list all) {
    const gwi_package *package = user_package(judge, all.at[0]);
    supply supplies = {.is_for_conda = package && package->is_from_conda};
    for (size_t i = 0; i < all.count && i < MOST_SUPPLIED; i++)
        add_supply(judge, all.at[i], &supplies);
    gwi_path other = other_major(judge, all.at[0]);
    if (*other.text)
        gwi_add_why(problem, "%s is of another major release", gwi_with_release(other.text).text);
    gwi_path install = how_to_install(judge, &supplies, package);
    gwi_fix(problem, "%s", install.text);
    /* Wheels of two major releases may overwrite each other, so the odd one out is to change. */
    bool is_odd_one =
        !supplies.is_required && gwi_owner_of(&judge->subject->environment, other.text);
    if (is_odd_one && package) {
        gwi_mend_package(problem, judge->subject, package, judge->platform, GWI_REBUILD);
        gwi_add_link_action(problem, "%s", install.text);
    }
    if (*other.text && !package && !all.at[0]->needed_by) /* its name was given to dlopen */
        gwi_add_link_action(problem, "ask for %s instead, if the code suits that release",
                            basename(other.text));
    else if (*other.text && !package)
        gwi_add_link_action(problem, "build %s again, against %s",
                            basename(gwi_user_path(judge, all.at[0])), basename(other.text));
    free(supplies.packages.text);
}

static bool was_replaced(const gwi_environment *environment, const gwi_linked_file *file) {
    GWI_EACH(it, environment->claims) {
        if (it->inode == file->inode && it->device == file->device)
            return it->evidence == GWI_OTHER_SIZE;
    }
    return false;
}

void gwi_fix_by_updating(const gwi_link_judge *judge, gw_status problem, const gwi_loaded *user,
                         const gwi_loaded *supplier) {
    const gwi_environment *environment = &judge->subject->environment;
    const gwi_package *owner = gwi_owner_of(environment, supplier->path);
    const gwi_package *package = gwi_owner_of(environment, user->path);
    if (owner && (owner == package || was_replaced(environment, supplier->file))) {
        gwi_mend_package(problem, judge->subject, owner, judge->platform, GWI_REINSTALL);
        return;
    }
    gwi_mending it;
    gwi_wishes wishes = gwi_list_wishes(environment);
    gwi_start_mending(&it, environment, owner ? owner : package ? package : &(gwi_package){0});
    const gwi_gpu_library *library = gwi_gpu_library_named(supplier->name);
    if (package && library && !library->is_drivers)
        gwi_put_wishes_of(&it, wishes, package);
    free(wishes.at);
    if (owner && it.text.length == 0) {
        gwi_put_action(&it, "upgrade %s with `", owner->name);
        gwi_put_install(&it);
        gwi_put(&it.text, owner->is_from_conda ? "" : " --upgrade");
        gwi_put_wanted(&it, "%s>%.*s", owner->is_from_conda ? owner->conda_name : owner->name,
                       (int)strcspn(owner->version, "+"), owner->version);
        gwi_put(&it.text, "`");
    } else if (!owner) {
        gwi_put_action(&it, "update %s to the release that %s was built against",
                       library ? library->title : basename(supplier->name), basename(user->path));
    }
    gwi_put_action(&it, "use a build of %s for this release",
                   package ? package->name : basename(user->path));
    gwi_finish_mending(&it, problem);
}
