# Every setting is optional; docs/settings.md explains them.
# As it stands, this serves every suite to any certificate from the CA in certs/.
# To deploy, take the comment signs off and fill in your own values.

# suites: [karmada]

# aws:
#   domain:
#     name: webhooks.example.com
#     certificateArn: arn:aws:acm:us-east-1:111122223333:certificate/00000000-0000-0000-0000-000000000000
#     hostedZoneId: Z0000000000000000000

# clusters:
#   prod:
#     kubeconfig: none
