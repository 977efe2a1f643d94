gpuwhy(1)

# NAME

gpuwhy - say what a GPU failure means, why it happened and how to fix it

# SYNOPSIS

*gpuwhy* _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

*gpuwhy* _NUMBER_

# DESCRIPTION

gpuwhy knows the statuses of CUDA and its libraries, OpenCL, HIP, Vulkan and
Level Zero. It shows each failure as a record: the call, the place, what the
status means, why it happened this time, and the fix.

You can leave out the word *explain*, as in *gpuwhy 700* and *gpuwhy -54*,
unless the query starts with a plain lower-case word.

# COMMANDS

*gpuwhy-run*(1)
	Watch a program, and explain each GPU call that fails.

*gpuwhy-sweep*(1)
	Fail each OpenCL call of a program in turn, and see what it does.

*gpuwhy-explain*(1)
	Say what a failure means, from its number, name, rule or message.

*gpuwhy-list*(1)
	List every status of one API, or of all.

*gpuwhy-scan*(1)
	Say why a job died, and which rank did it, from its logs.

*gpuwhy-inspect*(1)
	Say whether a program, a wheel or a Python environment will run on a GPU.

*gpuwhy-doctor*(1)
	Say what is wrong with this machine's drivers and devices.

*gpuwhy-devices*(1)
	List the devices that can be opened, and why any are missing.

# OPTIONS

Every command takes these too.

*-?*, *--help*
	Describe the command, with examples.

*--usage*
	List its options.

*-V*, *--version*
	Print the version.

# ENVIRONMENT

*NO_COLOR*, *TERM*
	Output is coloured only on a terminal. It is not coloured there either if
	*NO_COLOR* is set and not empty, or if *TERM* is *dumb*.

*GPUWHY_CUPTI*
	Whether *gpuwhy run* watches CUDA through CUPTI. *0* means never, and *1*
	means even if a profiler may want it. The path of a libcupti.so is like *1*,
	and loads that file unless the process has a CUPTI already. If the variable is
	not set, CUPTI is used only when nothing else may want it.

*GPUWHY_GUARDS*
	With *bytes*, *gpuwhy run --check-memory* guards a CPU's buffers as it does a
	GPU's, and handles no signal.

*GPUWHY_LIBRARIES*
	With *0*, *gpuwhy run* and *gpuwhy sweep* add nothing to *LD_PRELOAD*, and so
	do not see the calls of CUDA's libraries and HIP.

*CUDA_HOME*, *CUDA_PATH*
	The CUDA toolkit. NVRTC is looked for there, after the library path and before
	/usr/local/cuda. *gpuwhy run* looks for CUPTI beside the program's CUDA
	libraries, in its pip or conda environment, on the library path, and then in
	*CUDA_HOME* or /usr/local/cuda.

*CUDA_VISIBLE_DEVICES*, *OCL_ICD_VENDORS*, *CUDA_LAUNCH_BLOCKING*
	These belong to the drivers. gpuwhy reads them to explain a failure.

The rest act on a program that uses the library. The device layer reads its
variables when a device is opened, and returns *GW_INVALID_SETTING* for a value
that it cannot read.

*GPUWHY_DEVICE*
	The device to open where the program names none: an id such as *opencl:1*,
	a back end, or a type.

*GPUWHY_MEMORY_LIMIT*
	The most that a device's buffers may hold. It is written as for
	*--memory-limit* of *gpuwhy-run*(1).

*GPUWHY_SYNC*
	*1* waits at each launch, so that a fault names its kernel.

*GPUWHY_FAIL*, *GPUWHY_FAIL_SEED*
	Calls that are to fail on purpose, and the seed for those that fail at a
	rate. They are written as for *gpuwhy-run*(1).

*GPUWHY_THREADS*, *OMP_NUM_THREADS*
	How many threads move data in host memory, up to 64 and up to the number of
	cores that the caller may use. If *GPUWHY_THREADS* is not a positive number (it
	may be *0* or *auto*), *OMP_NUM_THREADS* counts. Without either, there is one
	thread for each core. Only *GPUWHY_THREADS* can exceed a cgroup's CPU quota.

# FILES

The manual is in _share/doc/gpuwhy_ under the prefix where gpuwhy is installed.
It has a page for each task, the format of the JSON records, and the C library.

# EXIT STATUS

Each command has its own. All of them exit with 2 after wrong usage, or if
their output cannot be written. If the reader of a pipe has closed it, as in
*gpuwhy list | head*, *SIGPIPE* ends the command silently.

If a file such as that of *--report* cannot be made, the program is not started.
If a later write fails, the program runs on, and the command then gives the
reason. A report keeps only whole lines.
