/* Generated from catalog/ by `./dev generate`. Do not edit. */
gw_status gwi_cl_validate_platform_ids(gwi_cl_call *call, cl_uint entries,
                                       cl_platform_id *platforms, cl_uint *count);
void gwi_cl_add_platforms(void);
gw_status gwi_cl_validate_device_ids(gwi_cl_call *call, cl_platform_id platform,
                                     cl_device_type type, cl_uint entries, cl_device_id *devices,
                                     cl_uint *count);
gw_status gwi_cl_validate_sub_devices(gwi_cl_call *call, cl_device_id in_device,
                                      const cl_device_partition_property *properties,
                                      cl_uint entries, cl_device_id *parts);
gw_status gwi_cl_validate_timer(gwi_cl_call *call);
gw_status gwi_cl_validate_context(gwi_cl_call *call, const cl_context_properties *properties,
                                  cl_uint count, const cl_device_id *devices,
                                  gwi_cl_context_callback callback, void *data);
void gwi_cl_add_context(gwi_cl_call *call, cl_context made);
gw_status gwi_cl_validate_context_from_type(gwi_cl_call *call,
                                            const cl_context_properties *properties,
                                            cl_device_type type, gwi_cl_context_callback callback,
                                            void *data);
gw_status gwi_cl_validate_queue(gwi_cl_call *call, cl_context context, cl_device_id device,
                                cl_command_queue_properties properties);
void gwi_cl_add_queue(gwi_cl_call *call, cl_command_queue made, cl_device_id device);
gw_status gwi_cl_validate_queue_with_properties(gwi_cl_call *call, cl_context context,
                                                cl_device_id device,
                                                const cl_queue_properties *properties);
gw_status gwi_cl_validate_default_queue(gwi_cl_call *call, cl_context context, cl_device_id device,
                                        cl_command_queue command_queue);
void gwi_cl_note_wait(gwi_cl_call *call, cl_bool blocking);
gw_status gwi_cl_validate_queued_wait(gwi_cl_call *call, cl_uint count, const cl_event *list);
gw_status gwi_cl_validate_buffer(gwi_cl_call *call, cl_context context,
                                 const cl_mem_properties *properties, cl_mem_flags flags,
                                 size_t size, void *host_ptr);
void gwi_cl_add_buffer(gwi_cl_call *call, cl_mem made, size_t size);
gw_status gwi_cl_validate_sub_buffer(gwi_cl_call *call, cl_mem buffer, cl_mem_flags flags,
                                     cl_buffer_create_type type, const void *buffer_create_info);
void gwi_cl_add_sub_buffer(gwi_cl_call *call, cl_mem made, const void *buffer_create_info);
gw_status gwi_cl_validate_pipe(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                               cl_uint packet_size, cl_uint packets,
                               const cl_pipe_properties *properties);
void gwi_cl_add_pipe(gwi_cl_call *call, cl_mem made, cl_uint packet_size, cl_uint packets);
gw_status gwi_cl_validate_transfer(gwi_cl_call *call, cl_mem buffer, bool reads, size_t offset,
                                   size_t size, const void *ptr);
void gwi_cl_note_read(gwi_cl_call *call, cl_bool blocking);
void gwi_cl_note_write(gwi_cl_call *call, cl_bool blocking);
gw_status gwi_cl_validate_copy(gwi_cl_call *call, cl_mem source, cl_mem target, size_t from_offset,
                               size_t to_offset, size_t size);
gw_status gwi_cl_validate_fill(gwi_cl_call *call, cl_mem buffer, const void *pattern,
                               size_t pattern_size, size_t offset, size_t size);
gw_status gwi_cl_validate_map(gwi_cl_call *call, cl_mem buffer, cl_map_flags flags, size_t offset,
                              size_t size);
void gwi_cl_note_mapped(gwi_cl_call *call, cl_mem buffer, void *made, cl_bool blocking);
gw_status gwi_cl_validate_unmap(gwi_cl_call *call, cl_mem memobj, void *pointer);
gw_status gwi_cl_validate_migration(gwi_cl_call *call, cl_uint count, const cl_mem *list,
                                    cl_mem_migration_flags flags);
gw_status gwi_cl_validate_rectangle(gwi_cl_call *call, cl_mem buffer, bool reads,
                                    const size_t *first_origin, const size_t *second_origin,
                                    const size_t *region, size_t first_row, size_t first_slice,
                                    size_t second_row, size_t second_slice, const void *ptr);
gw_status gwi_cl_validate_rectangle_copy(gwi_cl_call *call, cl_mem source, cl_mem target,
                                         const size_t *first_origin, const size_t *second_origin,
                                         const size_t *region, size_t first_row, size_t first_slice,
                                         size_t second_row, size_t second_slice);
gw_status gwi_cl_validate_image(gwi_cl_call *call, cl_context context,
                                const cl_mem_properties *properties, cl_mem_flags flags,
                                const cl_image_format *image_format,
                                const cl_image_desc *image_desc, void *host_ptr);
void gwi_cl_add_image(gwi_cl_call *call, cl_mem made);
gw_status gwi_cl_validate_image_2d(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                   const cl_image_format *format, size_t width, size_t height,
                                   size_t row_pitch, void *host_ptr);
gw_status gwi_cl_validate_image_3d(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                   const cl_image_format *format, size_t width, size_t height,
                                   size_t depth, size_t row_pitch, size_t slice_pitch,
                                   void *host_ptr);
gw_status gwi_cl_validate_image_formats(gwi_cl_call *call, cl_mem_flags flags,
                                        cl_mem_object_type type, cl_uint entries,
                                        cl_image_format *formats, cl_uint *count);
gw_status gwi_cl_validate_image_transfer(gwi_cl_call *call, cl_mem image, bool reads,
                                         const size_t *origin, const size_t *region,
                                         size_t row_pitch, size_t slice_pitch, const void *ptr);
gw_status gwi_cl_validate_image_fill(gwi_cl_call *call, cl_mem image, const void *colour,
                                     const size_t *origin, const size_t *region);
gw_status gwi_cl_validate_image_copy(gwi_cl_call *call, cl_mem source, cl_mem target,
                                     const size_t *from_origin, const size_t *to_origin,
                                     const size_t *region);
gw_status gwi_cl_validate_image_to_buffer(gwi_cl_call *call, cl_mem image, cl_mem buffer,
                                          const size_t *origin, const size_t *region,
                                          size_t offset);
gw_status gwi_cl_validate_buffer_to_image(gwi_cl_call *call, cl_mem buffer, cl_mem image,
                                          size_t offset, const size_t *origin,
                                          const size_t *region);
gw_status gwi_cl_validate_image_map(gwi_cl_call *call, cl_mem image, cl_map_flags flags,
                                    const size_t *origin, const size_t *region, size_t *row_pitch,
                                    size_t *slice_pitch);
gw_status gwi_cl_validate_sampler(gwi_cl_call *call, cl_context context, cl_bool normalized,
                                  cl_addressing_mode addressing, cl_filter_mode filter);
gw_status gwi_cl_validate_sampler_with_properties(gwi_cl_call *call, cl_context context,
                                                  const cl_sampler_properties *properties);
gw_status gwi_cl_validate_svm_allocation(gwi_cl_call *call, cl_context context,
                                         cl_svm_mem_flags flags, size_t size, cl_uint alignment);
void gwi_cl_add_svm(cl_context context, void *made, size_t size);
gw_status gwi_cl_validate_svm_free(gwi_cl_call *call, void *pointer);
gw_status gwi_cl_validate_queued_svm_free(gwi_cl_call *call, cl_uint count, void **pointers,
                                          gwi_cl_free_callback function);
void gwi_cl_note_queued_svm_free(cl_uint count, void **pointers, gwi_cl_free_callback function);
gw_status gwi_cl_validate_svm_copy(gwi_cl_call *call, void *to, const void *from, size_t size);
gw_status gwi_cl_validate_svm_fill(gwi_cl_call *call, void *pointer, const void *pattern,
                                   size_t pattern_size, size_t size);
gw_status gwi_cl_validate_svm_map(gwi_cl_call *call, cl_map_flags flags, void *pointer,
                                  size_t size);
gw_status gwi_cl_validate_svm_unmap(gwi_cl_call *call, void *pointer);
gw_status gwi_cl_validate_svm_migration(gwi_cl_call *call, cl_uint count, const void **svm_pointers,
                                        const size_t *sizes, cl_mem_migration_flags flags);
gw_status gwi_cl_validate_source(gwi_cl_call *call, cl_uint count, const char **strings,
                                 const size_t *lengths);
gw_status gwi_cl_validate_binaries(gwi_cl_call *call, cl_context context, cl_uint count,
                                   const cl_device_id *devices, const size_t *lengths,
                                   const unsigned char **binaries, cl_int *statuses);
gw_status gwi_cl_validate_il(gwi_cl_call *call, const void *il, size_t length);
gw_status gwi_cl_validate_built_in_kernels(gwi_cl_call *call, cl_context context, cl_uint count,
                                           const cl_device_id *devices, const char *names);
gw_status gwi_cl_validate_build(gwi_cl_call *call, cl_program program, cl_uint count,
                                const cl_device_id *devices, const char *options,
                                gwi_cl_program_callback callback, void *data);
gw_status gwi_cl_validate_compilation(gwi_cl_call *call, cl_program program, cl_uint count,
                                      const cl_device_id *devices, const char *options,
                                      cl_uint header_count, const cl_program *headers,
                                      const char **names, gwi_cl_program_callback callback,
                                      void *data);
gw_status gwi_cl_validate_link(gwi_cl_call *call, cl_program made, cl_context context,
                               cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs,
                               gwi_cl_program_callback callback, void *data);
void gwi_cl_note_failed_link(gwi_cl_call *call, cl_program made);
gw_status gwi_cl_validate_specialization(gwi_cl_call *call, cl_uint id, size_t size);
gw_status gwi_cl_validate_kernel(gwi_cl_call *call, cl_program program, const char *kernel_name);
void gwi_cl_add_kernel(gwi_cl_call *call, cl_program program, cl_kernel made);
gw_status gwi_cl_validate_kernels(gwi_cl_call *call, cl_program program, cl_uint entries,
                                  cl_kernel *kernels);
void gwi_cl_add_kernels(gwi_cl_call *call, cl_program program, cl_uint entries, cl_kernel *kernels);
void gwi_cl_add_clone(gwi_cl_call *call, cl_kernel source_kernel, cl_kernel made);
gw_status gwi_cl_validate_argument(gwi_cl_call *call, cl_kernel kernel, cl_uint index, size_t size,
                                   const void *value);
void gwi_cl_note_argument(gwi_cl_call *call, cl_uint index, size_t size, const void *value);
gw_status gwi_cl_validate_svm_argument(gwi_cl_call *call, cl_kernel kernel, cl_uint index,
                                       const void *pointer);
gw_status gwi_cl_validate_exec_info(gwi_cl_call *call, cl_kernel_exec_info name, size_t size,
                                    const void *value);
gw_status gwi_cl_validate_launch(gwi_cl_call *call, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global_work_size,
                                 const size_t *local_work_size);
void gwi_cl_wait_under_sync(gwi_cl_call *call, cl_command_queue command_queue);
gw_status gwi_cl_validate_task(gwi_cl_call *call, cl_kernel kernel);
gw_status gwi_cl_validate_native_kernel(gwi_cl_call *call, gwi_cl_native_kernel function,
                                        void *args, size_t size, cl_uint count, const cl_mem *list,
                                        const void **places);
gw_status gwi_cl_validate_wait(gwi_cl_call *call, cl_uint count, const cl_event *list);
void gwi_cl_note_all_ended(cl_uint count, const cl_event *list);
void gwi_cl_add_user_event(gwi_cl_call *call, cl_event made);
gw_status gwi_cl_validate_user_status(gwi_cl_call *call, cl_event event, cl_int status);
void gwi_cl_note_user_status(void);
gw_status gwi_cl_validate_event_callback(gwi_cl_call *call, cl_int type);
gw_status gwi_cl_validate_destructor(gwi_cl_call *call);
gw_status gwi_cl_validate_platform_query(gwi_cl_call *call, cl_platform_id platform);
void gwi_cl_limit_answer(cl_device_id device, cl_uint query, void *value);
gw_status gwi_cl_validate_queue_query(gwi_cl_call *call, cl_uint query);
gw_status gwi_cl_validate_image_query(gwi_cl_call *call, cl_mem image);
gw_status gwi_cl_validate_pipe_query(gwi_cl_call *call, cl_mem pipe);
gw_status gwi_cl_validate_program_query(gwi_cl_call *call, cl_program program, cl_uint query,
                                        size_t size, void *value);
gw_status gwi_cl_validate_build_query(cl_program program, cl_device_id device);
gw_status gwi_cl_validate_argument_query(gwi_cl_call *call, cl_kernel kernel, cl_uint index);
gw_status gwi_cl_validate_group_query(gwi_cl_call *call, cl_device_id device);
gw_status gwi_cl_validate_sub_group_query(gwi_cl_call *call, cl_device_id device, cl_uint query,
                                          size_t input_size, const void *input);
void gwi_cl_note_event_query(gwi_cl_call *call, cl_uint query, void *value);
gw_status gwi_cl_validate_profiling_query(gwi_cl_call *call, cl_event event, cl_uint query);
cl_int gwi_cl_get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint entries,
                             cl_device_id *devices, cl_uint *count);
cl_int gwi_cl_create_sub_devices(cl_device_id in_device,
                                 const cl_device_partition_property *properties, cl_uint entries,
                                 cl_device_id *parts, cl_uint *count);
cl_context gwi_cl_create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, gwi_cl_context_callback callback,
                                 void *data, cl_int *errcode_ret);
cl_context gwi_cl_create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, gwi_cl_context_callback callback,
                                           void *data, cl_int *errcode_ret);
cl_int gwi_cl_build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, gwi_cl_program_callback callback, void *data);
cl_int gwi_cl_compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, gwi_cl_program_callback callback, void *data);
cl_int gwi_cl_set_event_callback(cl_event event, cl_int type, gwi_cl_event_callback pfn_notify,
                                 void *data);
void *gwi_cl_get_extension(const char *name);
void *gwi_cl_get_platform_extension(cl_platform_id platform, const char *name);
cl_int gwi_cl_get_build_info(cl_program program, cl_device_id device, cl_uint query, size_t size,
                             void *value, size_t *size_ret);
cl_int gwi_cl_get_argument_info(cl_kernel kernel, cl_uint index, cl_uint query, size_t size,
                                void *value, size_t *size_ret);
