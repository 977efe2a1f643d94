/* The words that a report for a bug tracker may show, in any case. None may be a person's name. */

/* Software and hardware. These may carry numbers, or have "lib" before them, and pass in paths. */
static const char product_words[] =
    /* NVIDIA's */
    "allocator compat cu11 cu12 cu13 cublas cublaslt cuda cudadebugger cudart cudatoolkit cudnn "
    "cufft cufftw cufile cupti curand cusolver cusparse cusparselt cutensor adv builtins cnn "
    "engines ga gh gsp heuristic infer jetpack ml mps nccl nouveau npp nvcc nvcuvid nvgpu nvhpc "
    "nvidia nvidiactl nvjitlink nvjpeg nvmap nvml nvptxcompiler nvrm nvrtc nvshmem nvtoolsext "
    "nvtx nvvm ops precompiled ptxjitcompiler runtime sm tegra toolkit uvm cccl crt cudss "
    "cusolvermg nvblas nvfatbin nvinfer nvonnxparser tensorrt "
    /* other drivers and tools */
    "amd amdgpu amdhip amdocl clang clc comgr cpp drm dxcore dxg gallium gfx hip hsa hwloc icd "
    "igc igdfcl igdgmm igdrcl imf intel intelocl intlc irng kfd llvm loader mali mesa mesaopencl "
    "mkl ocl oclgrind oneapi opencl pocl portable radeon renderd rocm rusticl rusticlopencl svml "
    "tbb tbbmalloc vfio vulkan xe ze dpcpp hipblas hipblaslt hipfft hiprand hiprtc hipsolver "
    "hipsparse hipsparselt miopen oneccl onemkl rccl rocblas rocfft rocrand rocsolver rocsparse "
    "spirv sycl xpu "
    /* the system's */
    "asan c cxxabi dl elf elfclass gcc glibc glibcxx gomp jemalloc ld lib m minimal mpi mpich "
    "musl numa omp openblas openmpi pthread rt s so stdc tcmalloc tinfo tsan ucx z zstd "
    /* Python's */
    "anaconda conda cupy jax jaxlib mambaforge micromamba miniconda miniforge pyopencl python "
    "pytorch tensorflow torch triton abi cpython magma numpy onnx onnxruntime optree pjrt "
    "torchaudio torchvision xformers xla "
    /* architectures, distributions and their kernels */
    "aarch amzn arch arm aws azure el fc gcp generic gke gnu i386 i686 l le linux lts microsoft "
    "ppc sbsa standard t v wsl x86_64 "
    /* units */
    "b g gb gib k kb kib mb mib tb tib";

/* Packages and their files, which have common words and so pass only as a whole. The catalogue's
 * packages pass too. Each name follows a space. */
static const char well_known_names[] =
    " cuda-pathfinder cuda-version cuda-libraries cuda-core nvidia-cudnn-frontend nvidia-ml-py"
    " pytorch-cuda pytorch-mutex pytorch-lightning torchmetrics torchao torchcodec torchdata"
    " numpy-base mkl-service mkl-random mkl-fft intel-openmp impi-rt"
    " jax-cuda12-plugin jax-cuda13-plugin jax-plugins xla-cuda-plugin cupy-backends"
    " libtorch-cuda-linalg libtorch-cpu libtorch-global-deps libcaffe2-nvrtc libnvshmem-host"
    " libcudnn-graph libcudnn-engines-runtime-compiled libcufile-rdma libtensorflow-cc"
    " libtensorflow-framework libonnxruntime-providers-cuda libonnxruntime-providers-tensorrt"
    " flash-attn-2-cuda libshm dist-info cuda-cudart-linux-64 cuda-cudart-static"
    " cuda-cudart-dev cuda-cudart-dev-linux-64 cuda-cudart-static-linux-64";

/* Users and hosts have these until someone names them, so they are nobody's. They pass as
 * folders do. */
static const char default_names[] =
    "admin debian docker fedora jetson localhost nobody nvidia root ubuntu user";

/* These pass in paths too, but not with numbers, as in the name of a host such as gpu07. */
static const char folder_words[] =
    "metadata all apps bin build cache com compiler conf current d data default dev dist dri driver "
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
    "fix folder fork freed freeze functions gencode gets grep gres hangs healthy help hides hook "
    "ib if ignored import initramfs injected injection install jobs join kmgt kubernetes layers "
    "ldconfig leftover lgip listing lists loaders look manual markdown mean meant medium mend "
    "minute mmap mokutil mount n next nodes note noticed nth o ok opening others overclocking "
    "override package pid podman prefix preload pretty print prints probing processes profiles "
    "prohibited proprietary purpose put puts r raise re reaches readable reboot rebuild reclaimed "
    "reg reinstall reload remove report restart ret returns risks rocr rpath rtx rw scheduler "
    "seat seconds secure see seed selinux servers severity shadows shutdown slurm smi specs stop "
    "stops stray sudo synchronisation systemd them then those tmpdir tmpfs told toolkits total "
    "tracker udev ulimit undo unless unmount upgrade usermod uuids vendor vix wanted warnings "
    "where whose why windows word xdg xy you your "
    /* inspect's */
    "adding against among architectures archive attention auto binaries both cap clear cmake "
    "compiles copies cpuonly csv debug defines delete deps dlink dlto download e execstack export "
    "failures finds folders force forge glibcxx_use_cxx11_abi h100 judged keep like links looked "
    "looks major mamba maxsize metadata minor neither newest nightly nor offload optional "
    "o patchelf pins vix "
    "pip plugin port product published refuses rocminfo rtld runpath search seldom slow "
    "slowly sramecc supports trust tunables uninstall uninstalled unpack unpacked unpacks url uv "
    "wheel whenever xnack y zip "
    "4294967296 " /* the most that CUDA_CACHE_MAXSIZE takes */
    "passes tree whatever dlls making preload wheels looking variant who tell tells steps dry "
    /* C++'s types */
    "bool char const double float int long signed unsigned "
    /* the loader's and the C library's */
    "aborted alarm allocate assertion bus called cannot class core denied directory dumped "
    "dynamic elf error exception failed fault file floating found header illegal instruction "
    "invalid killed levels link map memory object open operation permission permitted pipe "
    "reference relocation required segment segmentation shared short static such suits "
    "symbol symbolic "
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
    "eager lazy expandable segments garbage collection threshold roundup power2 divisions native "
    "all bus compute display fastest first no off on true false utility video void yes ";
