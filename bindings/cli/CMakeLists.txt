add_executable(twohop
    admin_client.c audit.c backup.c batches.c browsing.c call.c check.c cipher.c command_line.c
    commands.c console.c editor.c event_output.c event_search.c events.c failed_actions.c
    failed_edit.c failed_groups.c failed_list.c files.c instance_output.c instance_requests.c
    instances_actions.c instances_break.c instances_list.c instances_show.c json_lines.c keygen.c
    main.c message_output.c message_selection.c messages_actions.c messages_list.c messages_load.c
    messages_save.c monitor.c orders.c output.c pause.c receive.c reload.c remote.c saved_message.c
    send.c spool.c status.c store_move.c transactions.c verify.c wait.c
    commands/client.c commands/failed.c commands/history.c commands/instance.c commands/message.c
    commands/module.c commands/store.c commands/transaction.c)
target_sources(twohop PRIVATE
    batch_runs.c event_merge.c order_shares.c status_totals.c
    running/module.c running/reloader.c running/run.c running/trial.c
    fleet/address.c fleet/fleet.c fleet/fleet_options.c fleet/lookup.c fleet/remote_response.c
    fleet/roll_call.c fleet/route.c fleet/token_list.c fleet/transfer_outcome.c)
target_sources(twohop PRIVATE commands/author.c debug.c debug_tools.c new.c replay_request.c)
add_subdirectory(template)
target_link_libraries(twohop PRIVATE twohop_template)
add_dependencies(twohop twohop-replay)
target_link_libraries(twohop PRIVATE
    twohop_zmq twohop_amqp twohop_postgres twohop_console twohop_client_objects twohop_cipher
    PkgConfig::curl)

file(RELATIVE_PATH helpers /${CMAKE_INSTALL_BINDIR} /${TWOHOP_HELPER_DIR})
target_compile_definitions(twohop PRIVATE
    HOP_VERSION="${PROJECT_VERSION}" HOP_WORKER_FROM_COMMAND="${helpers}/twohop-worker")
set_target_properties(twohop PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
add_dependencies(twohop twohop-worker)
twohop_publish(twohop twohop)

target_sources(twohop PRIVATE commands/help.c packaging/completion.c packaging/manual.c)
add_subdirectory(packaging)
