# nginx in front of an application, and MariaDB behind it.
#   muster up stack.yml      launch and configure; then open web-1's address in a browser
#   muster down stack.yml    remove it all
# To rehearse it, as root on Debian or Ubuntu: muster up stack.yml --sandbox --internet
region: us-east-1
defaults: {image: ubuntu-24.04, type: t3.micro}
instances:
  web: {ports: [80]}
  app: {count: 2}
  db: {type: t3.small, disk: 20}
plays:
  - import_playbook: site.yml
