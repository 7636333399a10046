app_name: shop
app_port: 8000

db_port: 3306
# Made on first use, and kept outside the project so that it is never committed. A team should use a vault instead.
db_password: "{{ lookup('password', lookup('env', 'HOME') ~ '/.three-tier/db_password chars=ascii_letters,digits') }}"

# Where the other tiers find a host.
private_address: "{{ ansible_facts.default_ipv4.address | default(ansible_host) }}"
