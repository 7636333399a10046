# A third EC2 stand-in for the contract suite. This path is untested.
#   docker compose up -d --wait
#   MUSTER_TEST_EC2_ENDPOINT=http://127.0.0.1:4566 npx vitest run test/contract
services:
  localstack:
    # The last release that starts without an account token.
    image: localstack/localstack:4.14.0
    ports:
      - 127.0.0.1:4566:4566
    environment:
      SERVICES: ec2,sts
