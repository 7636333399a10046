# Registers each kind of result as r_NAME, and writes them all to `out`. Ansible and muster both run it.
# Needs -e out=FILE -e instance=ID -e zone=ZONE, of a running instance in the default VPC.
- hosts: localhost
  gather_facts: false
  tasks:
    - amazon.aws.ec2_vpc_net: {name: shapes, cidr_block: 10.7.0.0/16, tags: {team: a}}
      register: r_vpc_created
    - amazon.aws.ec2_vpc_net: {name: shapes, cidr_block: [10.7.0.0/16, 10.8.0.0/16]}
      register: r_vpc_changed
    - amazon.aws.ec2_vpc_net_info: {vpc_ids: "{{ r_vpc_created.vpc.id }}"}
      register: r_vpc_info
    - amazon.aws.ec2_vpc_subnet: {vpc_id: "{{ r_vpc_created.vpc.id }}", cidr: 10.7.1.0/24, map_public: true, tags: {Name: front}}
      register: r_subnet_created
    - amazon.aws.ec2_vpc_subnet_info: {filters: {vpc-id: "{{ r_vpc_created.vpc.id }}"}}
      register: r_subnet_info
    - amazon.aws.ec2_vpc_igw: {vpc_id: "{{ r_vpc_created.vpc.id }}", tags: {team: a}}
      register: r_gateway_created
    - amazon.aws.ec2_vpc_igw: {vpc_id: "{{ r_vpc_created.vpc.id }}"}
      register: r_gateway_kept
    - amazon.aws.ec2_vpc_igw_info: {internet_gateway_ids: ["{{ r_gateway_created.gateway_id }}"]}
      register: r_gateway_info
    # Ansible's module fails on moto's routes unless it leaves them alone.
    - amazon.aws.ec2_vpc_route_table:
        vpc_id: "{{ r_vpc_created.vpc.id }}"
        tags: {Name: public, team: a}
        subnets: [front]
        purge_routes: false
      register: r_routes_created
    - amazon.aws.ec2_vpc_route_table_info: {filters: {"tag:Name": public}}
      register: r_routes_info
    - amazon.aws.ec2_security_group_info: {filters: {vpc-id: "{{ r_vpc_created.vpc.id }}"}}
      register: r_group_info
    - amazon.aws.ec2_tag: {resource: "{{ r_vpc_created.vpc.id }}", tags: {stage: trial}}
      register: r_tag_added
    - amazon.aws.ec2_tag: {resource: "{{ r_vpc_created.vpc.id }}", tags: {stage: trial}}
      register: r_tag_kept
    - amazon.aws.ec2_tag: {resource: "{{ r_vpc_created.vpc.id }}", tags: {stage: null}, state: absent}
      register: r_tag_removed
    - amazon.aws.ec2_tag: {resource: "{{ r_vpc_created.vpc.id }}", tags: {stage: null}, state: absent}
      register: r_tag_absent
    - amazon.aws.ec2_tag_info: {resource: "{{ r_vpc_created.vpc.id }}"}
      register: r_tag_info
    - amazon.aws.ec2_eip: {in_vpc: true, tags: {team: a}}
      register: r_address_allocated
    - amazon.aws.ec2_eip: {in_vpc: true, public_ip: "{{ r_address_allocated.public_ip }}", device_id: "{{ instance }}"}
      register: r_address_associated
    - amazon.aws.ec2_eip: {in_vpc: true, device_id: "{{ instance }}"}
      register: r_address_kept
    - amazon.aws.ec2_eip_info: {filters: {instance-id: "{{ instance }}"}}
      register: r_address_info
    - amazon.aws.ec2_eip: {in_vpc: true, device_id: "{{ instance }}", state: absent}
      register: r_address_disassociated
    - amazon.aws.ec2_eip: {in_vpc: true, public_ip: "{{ r_address_allocated.public_ip }}", state: absent}
      register: r_address_released
    - amazon.aws.ec2_eip: {in_vpc: true, public_ip: "{{ r_address_allocated.public_ip }}", state: absent}
      register: r_address_absent
    - amazon.aws.ec2_vol: {name: data, zone: "{{ zone }}", volume_size: 4, volume_type: gp3}
      register: r_volume_created
    - amazon.aws.ec2_vol: {id: "{{ r_volume_created.volume_id }}", instance: "{{ instance }}"}
      register: r_volume_attached
    - amazon.aws.ec2_vol: {instance: "{{ instance }}", device_name: /dev/sdf, volume_size: 4}
      register: r_volume_kept
    - amazon.aws.ec2_vol_info: {filters: {"tag:Name": data}}
      register: r_volume_info
    - amazon.aws.ec2_vol: {id: "{{ r_volume_created.volume_id }}", instance: None}
      register: r_volume_detached
    - amazon.aws.ec2_vol: {id: "{{ r_volume_created.volume_id }}", state: absent}
      register: r_volume_removed
    - amazon.aws.ec2_key: {name: shapes, key_type: ed25519, tags: {team: a}}
    - amazon.aws.ec2_key_info: {names: [shapes]}
      register: r_key_info
    - amazon.aws.ec2_ami_info: {owners: "099720109477", describe_image_attributes: true}
      register: r_image_info
    - amazon.aws.aws_az_info:
      register: r_zone_info
    - amazon.aws.aws_region_info: {filters: {region_name: us-east-1}}
      register: r_region_info
    - amazon.aws.aws_caller_info:
      register: r_caller_info
    - amazon.aws.ec2_vpc_route_table: {vpc_id: "{{ r_vpc_created.vpc.id }}", tags: {Name: public}, purge_routes: false}
      register: r_routes_untagged
    - amazon.aws.ec2_vpc_route_table: {lookup: id, route_table_id: "{{ r_routes_created.route_table.id }}", state: absent}
      register: r_routes_removed
    - amazon.aws.ec2_vpc_igw: {vpc_id: "{{ r_vpc_created.vpc.id }}", state: absent}
      register: r_gateway_removed
    - amazon.aws.ec2_vpc_subnet: {vpc_id: "{{ r_vpc_created.vpc.id }}", cidr: 10.7.1.0/24, state: absent}
      register: r_subnet_removed
    - amazon.aws.ec2_vpc_net: {vpc_id: "{{ r_vpc_created.vpc.id }}", tags: {team: b}}
      register: r_vpc_unnamed
    - amazon.aws.ec2_vpc_net: {vpc_id: "{{ r_vpc_created.vpc.id }}", state: absent}
      register: r_vpc_removed
    - import_tasks: services.yml
    - import_tasks: balancers.yml
    - copy:
        dest: "{{ out }}"
        content: "{% set names = query('varnames', '^r_') %}{{ dict(names | zip(query('vars', *names))) | to_json }}"
