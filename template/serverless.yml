# The plugin adds the functions, routes, roles, domain and alarms, from portcullis.yml.
service: webhooks

provider:
  name: aws
  region: us-east-1
  # Old versions would only use up the stack's resources and the account's code storage.
  versionFunctions: false

plugins:
  - portcullis/serverless
