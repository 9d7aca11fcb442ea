# The built-in suites to serve beside the rules in functions/. Use [] for your own rules alone.
suites: [karmada]

# To deploy, take the comment signs off and fill in your own values.
# aws:
#   domain:
#     name: webhooks.example.com
#     certificateArn: arn:aws:acm:us-east-1:111122223333:certificate/00000000-0000-0000-0000-000000000000
#     hostedZoneId: Z0000000000000000000

# clusters:
#   prod:
#     kubeconfig: none
