- name: Build a network with one way in
  hosts: localhost
  gather_facts: false
  vars:
    prefix: bastion
    region: us-east-1
    ssh_from: 0.0.0.0/0 # Narrow this to your own network.
    private_hosts:
      app-1: t3.micro
      app-2: t3.micro
    image: "{{ (ubuntu.images | sort(attribute='creation_date') | last).image_id }}"
  module_defaults:
    group/aws: {region: "{{ region }}"}
  tasks:
    - name: Make a VPC
      amazon.aws.ec2_vpc_net: {name: "{{ prefix }}", cidr_block: 10.20.0.0/16}
      register: network

    - name: Make the public subnet
      amazon.aws.ec2_vpc_subnet:
        vpc_id: "{{ network.vpc.id }}"
        cidr: 10.20.0.0/24
        az: "{{ region }}a"
        map_public: true
      register: public

    - name: Make the private subnet
      amazon.aws.ec2_vpc_subnet:
        vpc_id: "{{ network.vpc.id }}"
        cidr: 10.20.1.0/24
        az: "{{ region }}a"
      register: private

    - name: Make an internet gateway
      amazon.aws.ec2_vpc_igw: {vpc_id: "{{ network.vpc.id }}"}
      register: gateway

    - name: Route the public subnet through it
      amazon.aws.ec2_vpc_route_table:
        vpc_id: "{{ network.vpc.id }}"
        tags: {Name: "{{ prefix }}-public"}
        subnets: ["{{ public.subnet.id }}"]
        routes:
          - {dest: 0.0.0.0/0, gateway_id: "{{ gateway.gateway_id }}"}

    - name: Let SSH in to the bastion
      amazon.aws.ec2_security_group:
        name: "{{ prefix }}-door"
        description: SSH from outside
        vpc_id: "{{ network.vpc.id }}"
        rules:
          - {proto: tcp, ports: [22], cidr_ip: "{{ ssh_from }}"}
      register: door

    - name: Let only the bastion in to the others
      amazon.aws.ec2_security_group:
        name: "{{ prefix }}-inside"
        description: SSH from the bastion
        vpc_id: "{{ network.vpc.id }}"
        rules:
          - {proto: tcp, ports: [22], group_id: "{{ door.group_id }}"}
      register: inside

    - name: Find the newest Ubuntu 24.04
      amazon.aws.ec2_ami_info:
        owners: "099720109477" # Canonical
        filters: {name: ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*}
      register: ubuntu

    - name: Generate a key, which muster keeps for the stack
      amazon.aws.ec2_key: {name: "{{ prefix }}", key_type: ed25519}
      register: login

    - name: Launch the bastion
      amazon.aws.ec2_instance:
        name: "{{ prefix }}-door"
        instance_type: t3.micro
        image_id: "{{ image }}"
        key_name: "{{ prefix }}"
        vpc_subnet_id: "{{ public.subnet.id }}"
        security_group: "{{ door.group_id }}"
        state: running
      register: bastion

    - name: Launch the private hosts
      amazon.aws.ec2_instance:
        name: "{{ prefix }}-{{ item.key }}"
        instance_type: "{{ item.value }}"
        image_id: "{{ image }}"
        key_name: "{{ prefix }}"
        vpc_subnet_id: "{{ private.subnet.id }}"
        security_group: "{{ inside.group_id }}"
        state: running
      with_dict: "{{ private_hosts }}"
      register: launched

    - name: Add the bastion as a host
      add_host:
        name: door
        ansible_host: "{{ bastion.instances[0].public_ip_address }}"
        ansible_user: ubuntu
        ansible_ssh_private_key_file: "{{ login.key.private_key_file }}"
      changed_when: false

    # They have no public address. muster logs in to the bastion with the same key, which never leaves this computer.
    - name: Add the private hosts behind it
      add_host:
        name: "{{ item.item.key }}"
        groups: app
        ansible_host: "{{ item.instances[0].private_ip_address }}"
        ansible_user: ubuntu
        ansible_ssh_private_key_file: "{{ login.key.private_key_file }}"
        ansible_ssh_common_args: -o ProxyJump=ubuntu@{{ hostvars.door.ansible_host }}
      loop: "{{ launched.results }}"
      loop_control: {label: "{{ item.item.key }}"}
      changed_when: false

- name: Configure them all
  hosts: door:app
  become: true
  gather_facts: false
  tasks:
    - name: Greet whoever logs in
      copy:
        dest: /etc/motd
        content: "This is {{ inventory_hostname }}. The private hosts are {{ groups.app | join(', ') }}.\n"
        mode: "0644"
