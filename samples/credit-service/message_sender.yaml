module: message_sender

retry: {delay: 100ms}

components:
  sender:
    references:
      intake: applications
      scoring: scores

imports:
  applications:
    service: credit.Intake
    zmq: &credit "${CREDIT_ZMQ:-tcp://127.0.0.1:7400}"
    export: applications
  scores:
    service: credit.Scoring
    zmq: *credit
    export: scores

exports:
  submissions:
    target: sender
