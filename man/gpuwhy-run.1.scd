gpuwhy-run(1)

# NAME

gpuwhy-run - watch a program, and explain each GPU call that fails

# SYNOPSIS

*gpuwhy run* [_OPTION_...] -- _PROGRAM_ [_ARGUMENT_...]

# DESCRIPTION

Runs an unmodified program, with its threads and child processes. For each
OpenCL, CUDA or HIP call that fails, it prints the call, the place, the reason and
the fix on standard error. A correct program gets no text. Build the program
with *-g* to get its files and lines.

The program keeps its input, output, descriptors, signals and exit status.

# OPTIONS

*--report* _FILE_
	Add each record to _FILE_ as a line of JSON. In its name, *%r* is the rank,
	*%h* the host, *%p* gpuwhy's process id and *%%* a percent sign. It may be
	*/dev/stdout*. A record is written at once, with a count of 1 that is raised
	in place at the end. If the line is gone by then, or the file is a pipe, the
	record is added again with the rest of the count.

*--error-exitcode* _N_
	Exit with _N_, from 0 to 255, after any error or warning but that of a
	fallback to the CPU. Processes that the program leaves running are watched for
	up to five more seconds.

*--all*
	Also show harmless probing, such as a search for a type of device, and
	failures that were survived.

*--sync*
	Wait after each launch, so that a fault names its kernel. A program whose
	kernels wait for each other can then hang.

*--check-memory*
	Also find the OpenCL bugs that no call reports: kernels that overrun a buffer,
	buffers that were never written, short host arrays, suspicious arguments and
	leaks.

*--suppressions* _FILE_
	Hide the records that _FILE_ lists. It may be repeated.

*--gen-suppressions* _FILE_
	Add a suppression to _FILE_ for each record that is shown.

*--fail* _SPEC_
	Make calls fail on purpose. It may be repeated. *CALL=STATUS* fails every
	call, *CALL#N=STATUS* only the Nth, *CALL#N+=STATUS* the Nth and all
	after it, and *CALL@10%=STATUS* that share of them, from 0.0001% up. There
	may be 32 specs of 159 bytes each, with commas between them.

*--seed* _N_
	Choose which calls are in such a share. _N_ is below 2^64, and 0 by default.

*--memory-limit* _SIZE_
	Make the device look this small. Give a number of bytes below 2^64, a binary
	size such as *2GiB* or *2G*, a decimal one such as *500MB*, or a share such as
	*50%*.

# SUPPRESSIONS

The file is UTF-8, of up to 1 MiB, and *#* starts a comment. Each line has terms
such as *kernel=reduce\* file=sum.c*, and hides the records that match all of
them. Values are shell patterns, and letter case does not matter.

*rule*, *call*, *kernel*, *argument*, *function*, *why*
	That part of the record.

*status*
	Its name or its number.

*file*
	The file. You may leave out its leading folders, and add a line, as in
	*sum.c:12*.

*caller*
	The first places of the fact *called_from*, as in *tile.c:8<main.c:30*.

*module*, *address*
	The place in a program without debug information.

# SIGNALS

The program gets each signal once, whether that was sent to gpuwhy, to the
process group or to every process of a job. To tell these apart, gpuwhy keeps a
small second process in the group, called *signal-witness*.

A signal that the program sends to gpuwhy goes on to gpuwhy's parent. So does
one from the program's children. But if a child's signal asks for an end, or the
child is gone before gpuwhy has seen it, the program gets the signal.

*SIGKILL* to gpuwhy kills the program too. So put *gpuwhy run* outside anything
that kills a whole process group, such as *timeout -s KILL*. When job control
stops the program, as with *SIGTSTP*, gpuwhy stops with it. *SIGSTOP* stops only
the process that gets it. A hang-up under *nohup* interrupts nothing.

# ENVIRONMENT

*RANK*, *OMPI_COMM_WORLD_RANK*, *PMI_RANK*, *PMIX_RANK*, *SLURM_PROCID*
	The first of these that is set gives the rank. *RANK* counts only together
	with *WORLD_SIZE*.

It sets these for the program, which must pass them on to its child processes:

*OPENCL_LAYERS*, *CUDA_INJECTION64_PATH*
	They make the drivers load the watcher. Other layers and injection libraries
	still load.

*LD_PRELOAD*
	It gets one more library, which loads the watcher beside the libraries of CUDA
	and HIP.

*GPUWHY_WATCH*, *GPUWHY_NEXT_INJECTION*
	They are for the watcher alone, and any release may change their values.

*CUDA_LAUNCH_BLOCKING*, *HIP_LAUNCH_BLOCKING*
	They are set to 1 under *--sync*.

# LIMITS

A run keeps 16,384 different records, in 48 MiB with their stacks, or fewer
under a low *ulimit -f* or *ulimit -v*. Further ones are only counted, also for
*--error-exitcode*, and the summary says so. A report may be of any size.

The record of a crash lists up to 128 kinds of launch, 8 buffers of each, and 16
user events. It can give their lines for the first 20,000 or so different call
stacks of the run.

# EXIT STATUS

The program's own, unless *--error-exitcode* applies. If the program dies of a
signal, so does gpuwhy. It is 127 if the program was not found, and 126 if it
cannot be started. It is 2 if the report cannot be opened, or if the report
could not be written and the program succeeded. If standard error cannot be
written, only the text is lost.

# EXAMPLES

```
gpuwhy run -- ./blur photo.png
gpuwhy run --fail 'clCreateBuffer#3=-4' -- ./blur photo.png
mpirun -n 4 gpuwhy run --report 'gpu-%r.jsonl' -- ./app
```

# SEE ALSO

*gpuwhy*(1), *gpuwhy-scan*(1), *gpuwhy-sweep*(1)
