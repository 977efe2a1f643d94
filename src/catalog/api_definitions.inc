/* Generated from catalog/ by `./dev generate`. Do not edit. */
typedef enum gwi_family {GWI_NO_FAMILY, GWI_FAMILY_CUDA, GWI_FAMILY_HIP, GWI_FAMILY_VULKAN, GWI_FAMILY_LEVELZERO, GWI_FAMILY_END} gwi_family;
#define GWI_API_NAMES "cuda (the driver), cudart, nvrtc, nvjitlink, curand, cublas, cufft, cusparse, cusolver, cudnn, nccl, cupti, nvml, xid, opencl, hip, vulkan, levelzero, job (failures without a vendor's status), gpuwhy"
