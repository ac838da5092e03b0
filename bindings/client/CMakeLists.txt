twohop_library(twohop_connection SOURCES caller.c connection.c routes.c USES twohop_payload PkgConfig::zmq)

# The objects go into the public library, and into the command.
add_library(twohop_client_objects OBJECT
    client.c offer.c outbox.c parcel.c sender.c
    credit.c inbox.c keeper.c lease_replies.c leaseholder.c pending_sends.c received.c
    session.c session_branch.c session_receive.c session_send.c session_settle.c session_steps.c
    xa_settings.c xa_switch.c)
target_link_libraries(twohop_client_objects PUBLIC
    twohop_component twohop_connection Threads::Threads)

add_library(twohop-client SHARED)
target_link_libraries(twohop-client PUBLIC twohop_component
                      PRIVATE $<BUILD_INTERFACE:twohop_client_objects>)
set_target_properties(twohop-client PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
twohop_publish(twohop-client client)
