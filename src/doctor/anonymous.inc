/* The words that a report for a bug tracker may show, in any case. None may be a person's name. */

/* Software and hardware. These may carry numbers, or have "lib" before them, and pass in paths. */
static const char product_words[] =
    /* NVIDIA's */
    "allocator compat cu11 cu12 cu13 cublas cublaslt cuda cudadebugger cudart cudatoolkit cudnn "
    "cufft cufftw cufile cupti curand cusolver cusparse cusparselt cutensor adv builtins cnn "
    "engines ga gh gsp heuristic infer jetpack ml mps nccl nouveau npp nvcc nvcuvid nvgpu nvhpc "
    "nvidia nvidiactl nvjitlink nvjpeg nvmap nvml nvptxcompiler nvrm nvrtc nvshmem nvtoolsext "
    "nvtx nvvm ops precompiled ptxjitcompiler runtime sm tegra toolkit uvm "
    /* other drivers and tools */
    "amd amdgpu amdhip amdocl clang clc comgr cpp drm dxcore dxg gallium gfx hip hsa hwloc icd "
    "igc igdfcl igdgmm igdrcl imf intel intelocl intlc irng kfd llvm loader mali mesa mesaopencl "
    "mkl ocl oclgrind oneapi opencl pocl portable radeon renderd rocm rusticl rusticlopencl svml "
    "tbb tbbmalloc vfio vulkan xe ze "
    /* the system's */
    "asan c cxxabi dl elf elfclass gcc glibc glibcxx gomp jemalloc ld lib m minimal mpi mpich "
    "musl numa omp openblas openmpi pthread rt s so stdc tcmalloc tinfo tsan ucx z zstd "
    /* Python's */
    "anaconda conda cupy jax jaxlib mambaforge micromamba miniconda miniforge pyopencl python "
    "pytorch tensorflow torch triton "
    /* architectures, distributions and their kernels */
    "aarch amzn arch arm aws azure el fc gcp generic gke gnu i386 i686 l le linux lts microsoft "
    "ppc sbsa standard t v wsl x86_64 "
    /* units */
    "b g gb gib k kb kib mb mib tb tib";

/* Users and hosts have these until someone names them, so they are nobody's. They pass as
 * folders do. */
static const char default_names[] =
    "admin debian docker fedora jetson localhost nobody nvidia root ubuntu user";

/* These pass in paths too, but not with numbers, as in the name of a host such as gpu07. */
static const char folder_words[] =
    "all apps bin build cache com compiler conf current d data default dev dist dri driver "
    "drivers env envs etc extras files firmware gpfs gpu gpuwhy home hpc include kernel kmsg "
    "latest libs local lustre math mnt modprobe modules net nfs nix opengl opt packages pci pkgs "
    "pro proc program project projects run sbin scratch sdk share shared shm site snap software "
    "spack src srv store stubs sys targets tmp tools u usr users var vendors venv work workspace";

/* These pass outside paths, as do the words of the catalogue. */
static const char prose_words[] =
    /* gpuwhy's own, which tests/doctor/test_vocabulary.py holds against the sources */
    "add ag ago ahead alone apparmor apptainer aside ask asking asynchronous attach ausearch "
    "autoinstall avc blacklist boot branch bug building builds capabilities cards carriage caused "
    "centre cgi chmod choose commas container day denial details deviceallow dir disable dkms "
    "dmesg doctor emptydir enrol even examines examples exit fail fails filenames finding fits "
    "fix folder fork freed functions gencode gets grep gres hangs healthy help hides hook ib if "
    "ignored import initramfs injected injection install jobs join kmgt kubernetes layers "
    "ldconfig leftover lgip listing lists loaders look manual markdown mean meant medium mend "
    "minute mmap mokutil mount n next nodes note noticed nth ok opening others overclocking "
    "override package pid podman prefix preload pretty print prints probing processes profiles "
    "prohibited proprietary purpose put puts r raise re reaches readable reboot rebuild reclaimed "
    "reg reinstall reload remove report restart ret returns risks rocr rpath rtx rw scheduler seat "
    "seconds secure see seed selinux servers severity shadows shutdown slurm smi specs stop stops "
    "stray sudo synchronisation systemd them then those tmpdir tmpfs told toolkits total tracker "
    "udev ulimit undo unless unmount upgrade usermod uuids vendor wanted warnings where whose why "
    "windows word xdg xy you your "
    /* the loader's and the C library's */
    "aborted alarm allocate assertion bus called cannot class core denied directory dumped "
    "dynamic elf error exception failed fault file floating found header illegal instruction "
    "invalid killed levels link map memory object open operation permission permitted pipe "
    "reference relocation required segment segmentation shared short static such symbol symbolic "
    "terminate terminated throwing tls too trap undefined version what wrong "
    /* those of the CUDA driver's log */
    "expected initialization parameter returning "
    /* those of NVIDIA's kernel module */
    "above adapter api assigned bar bios board cables ce ch channel client components conflicting "
    "connected crash dump engine esr fallen faulted graphics gpc guid id initialized installed "
    "intr mismatch mmu none number obtained ownership pde please power previously probe pte "
    "readme reconfigure region rivatv rm_init_adapter rminitadapter routine rpc same serial sure "
    "supported tpc unloading virt warp "
    /* distributions */
    "alma almalinux alpine amazon bookworm bullseye centos coreos edition enterprise gentoo hat "
    "leap manjaro mint nixos opensuse os pop rocky server sid stream suse trixie tumbleweed "
    "workstation "
    /* values of the settings */
    "all bus compute display fastest first no off on true false utility video void yes ";
