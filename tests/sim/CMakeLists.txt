twohop_library(test_simulation
  SOURCES backups.c batches.c census.c handlers_scenario.c hours.c journal.c life.c model.c
    modules.c network.c operators.c producers.c sends.c simulation.c triage.c workers.c
    messaging/clerks.c messaging/connection.c messaging/fates.c messaging/handlers.c
    messaging/handouts.c messaging/ledger.c messaging/letters.c messaging/scenario.c
    messaging/sessions.c messaging/survey.c
    instances/jobs.c instances/life_table.c instances/review.c instances/roster.c
    instances/scenario.c instances/senders.c instances/stewards.c instances/stock.c
    instances/turns.c
    broker/handlers.c broker/queue.c broker/recovery.c broker/scenario.c
    transactions/databases.c transactions/handlers.c transactions/managers.c transactions/scenario.c
  USES test_fakes)

add_executable(simulate main.c)
target_link_libraries(simulate PRIVATE test_simulation twohop_container)

add_executable(sim-tests simulation_test.c)
target_link_libraries(sim-tests PRIVATE test_simulation test_suite twohop_container)
