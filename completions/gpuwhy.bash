# shellcheck shell=bash
# Completes gpuwhy in bash. It works with or without the bash-completion package.

# _gpuwhy_offer [COMPGEN OPTION...]: adds what fits the caller's $word.
_gpuwhy_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# _gpuwhy_program INDEX: the program to run starts at that word.
_gpuwhy_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif [[ $1 == "$COMP_CWORD" && $word != */* ]]; then
        _gpuwhy_offer -c
    else
        compopt -o default
    fi
}

_gpuwhy() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]} plain='' valued='' i
    local apis='cuda cudart nvrtc nvjitlink curand cublas cufft cusparse cusolver cudnn nccl cupti
        nvml xid opencl hip vulkan levelzero job gpuwhy'
    COMPREPLY=()

    case $command in
    run)
        plain='--all --sync --check-memory'
        valued='--report --error-exitcode --suppressions --gen-suppressions --fail --seed'
        valued+=' --memory-limit'
        ;;
    sweep) plain=--json valued='--timeout --jobs --junit' ;;
    explain | list) plain=--json ;;
    scan) plain='--json --follow' ;;
    inspect) plain='--json --all' valued='--gpu --driver' ;;
    doctor) plain='--json --markdown' valued=--timeout ;;
    devices) plain=--json valued='--backend --type' ;;
    esac

    # bash makes three words of --flag=value, and more of a value with = or @ in it.
    if [[ $command == run || $command == sweep ]]; then
        for ((i = 2; i <= COMP_CWORD; i++)); do
            [[ ${COMP_WORDS[i]} != [-=@]* &&
                " $valued -j = @ " != *" ${COMP_WORDS[i - 1]} "* ||
                ${COMP_WORDS[i - 1]} == -- ]] || continue
            _gpuwhy_program "$i"
            return
        done
    fi
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    case $before in
    --report | --suppressions | --gen-suppressions | --junit) compopt -o default ;;
    --backend) _gpuwhy_offer -W 'cuda opencl cpu' ;;
    --type) _gpuwhy_offer -W 'gpu cpu accelerator' ;;
    *)
        if [[ " $valued -j " == *" $before "* ]]; then
            return
        elif [[ $word == -* ]]; then
            _gpuwhy_offer -W "$plain $valued --help --usage --version"
        elif ((COMP_CWORD == 1)); then
            _gpuwhy_offer -W 'run sweep explain list scan inspect doctor devices'
        elif [[ $command == scan || $command == inspect ]]; then
            compopt -o default
        elif [[ $command == explain || $command == list ]]; then
            _gpuwhy_offer -W "$apis"
        fi
        ;;
    esac
}

complete -F _gpuwhy gpuwhy
