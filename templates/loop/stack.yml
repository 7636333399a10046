- name: Launch the machines of a dictionary
  hosts: localhost
  gather_facts: false
  vars:
    prefix: loop
    region: us-east-1
    ssh_from: 0.0.0.0/0 # Narrow this to your own network.
    machines:
      web: {type: t3.micro, count: 2}
      db: {type: t3.small, count: 1}
  module_defaults:
    group/aws: {region: "{{ region }}"}
  tasks:
    - name: Find the newest Ubuntu 24.04
      amazon.aws.ec2_ami_info:
        owners: "099720109477" # Canonical
        filters: {name: ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*}
      register: ubuntu

    - name: Generate a key, which muster keeps for the stack
      amazon.aws.ec2_key: {name: "{{ prefix }}", key_type: ed25519}
      register: login

    - name: Let SSH in
      amazon.aws.ec2_security_group:
        name: "{{ prefix }}"
        description: SSH to the {{ prefix }} stack
        rules:
          - {proto: tcp, ports: [22], cidr_ip: "{{ ssh_from }}"}

    # The items overlap, and a second run finds what the first one launched.
    - name: Launch
      amazon.aws.ec2_instance:
        name: "{{ prefix }}-{{ item.key }}"
        exact_count: "{{ item.value.count }}"
        instance_type: "{{ item.value.type }}"
        image_id: "{{ (ubuntu.images | sort(attribute='creation_date') | last).image_id }}"
        key_name: "{{ prefix }}"
        security_group: "{{ prefix }}"
        state: running
      with_dict: "{{ machines }}"
      register: launched

    # A loop's results are under .results, each with its item and its instances.
    - name: Add each instance as a host, in the group of its dictionary key
      add_host:
        name: "{{ item.1.instance_id }}"
        groups: [launched, "{{ item.0.item.key }}"]
        role: "{{ item.0.item.key }}"
        ansible_host: "{{ item.1.public_ip_address }}"
        ansible_user: ubuntu
        ansible_ssh_private_key_file: "{{ login.key.private_key_file }}"
      loop: "{{ launched.results | subelements('instances') }}"
      loop_control: {label: "{{ item.1.instance_id }}"}
      changed_when: false

# There is no task that waits: the first login does, until the machine has really booted.
- name: Configure them
  hosts: launched
  become: true
  tasks:
    - name: Greet whoever logs in
      copy:
        dest: /etc/motd
        content: "{{ ansible_facts.hostname }} is one of {{ groups[role] | length }} {{ role }} hosts.\n"
        mode: "0644"
