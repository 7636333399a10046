# NAT gateways, IAM and Route 53. moto keeps a deleted gateway's interface, so they have a VPC of their own.
- amazon.aws.ec2_vpc_net: {name: services, cidr_block: 10.9.0.0/16}
  register: net
- amazon.aws.ec2_vpc_subnet: {vpc_id: "{{ net.vpc.id }}", cidr: 10.9.1.0/24}
  register: subnet
- set_fact:
    trust: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]}
    policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: ["s3:GetObject"], Resource: "*"}]}
- amazon.aws.ec2_vpc_nat_gateway: {subnet_id: "{{ subnet.subnet.id }}", wait: true}
  register: r_nat_created
- amazon.aws.ec2_vpc_nat_gateway: {subnet_id: "{{ subnet.subnet.id }}", if_exist_do_not_create: true}
  register: r_nat_kept
- amazon.aws.ec2_vpc_nat_gateway_info: {nat_gateway_ids: ["{{ r_nat_created.nat_gateway_id }}"]}
  register: r_nat_info
- amazon.aws.ec2_vpc_nat_gateway: {nat_gateway_id: "{{ r_nat_created.nat_gateway_id }}", state: absent, wait: true, release_eip: true}
  register: r_nat_removed
- amazon.aws.iam_role: {name: shapes, assume_role_policy_document: "{{ trust }}", description: d, tags: {team: a}}
  register: r_role_created
- amazon.aws.iam_role: {name: shapes, assume_role_policy_document: "{{ trust }}", description: d}
  register: r_role_kept
- amazon.aws.iam_policy: {iam_type: role, iam_name: shapes, policy_name: p, policy_json: "{{ policy }}"}
  register: r_policy_created
- amazon.aws.iam_policy: {iam_type: role, iam_name: shapes, policy_name: p, policy_json: "{{ policy | to_json }}"}
  register: r_policy_kept
- amazon.aws.iam_role_info: {name: shapes}
  register: r_role_info
- amazon.aws.iam_policy: {iam_type: role, iam_name: shapes, policy_name: p, state: absent}
  register: r_policy_removed
- amazon.aws.iam_instance_profile: {name: second, role: shapes, tags: {team: a}}
  register: r_profile_created
- amazon.aws.iam_instance_profile: {name: second, role: ""}
  register: r_profile_changed
- amazon.aws.iam_instance_profile: {name: second, state: absent}
  register: r_profile_removed
- amazon.aws.iam_role: {name: shapes, state: absent, delete_instance_profile: true}
  register: r_role_removed
- amazon.aws.route53_zone: {zone: shapes.example, comment: c, tags: {team: a}}
  register: r_zone_created
- amazon.aws.route53_zone: {zone: inner.example, vpc_id: "{{ net.vpc.id }}", vpc_region: us-east-1}
  register: r_zone_private
- amazon.aws.route53: {zone: shapes.example, record: a.shapes.example, type: A, state: present, value: "192.0.2.1,192.0.2.2", wait: true}
  register: r_record_created
- amazon.aws.route53: {zone: shapes.example, record: a.shapes.example, type: A, state: present, value: 192.0.2.3, overwrite: true}
  register: r_record_changed
- amazon.aws.route53: {zone: shapes.example, record: a.shapes.example, type: A, state: get}
  register: r_record_read
- amazon.aws.route53: {zone: shapes.example, record: "*.shapes.example", type: A, state: present, value: 192.0.2.1}
  register: r_wildcard_created
- amazon.aws.route53: {zone: shapes.example, record: "*.shapes.example", type: A, state: present, value: 192.0.2.1}
  register: r_wildcard_kept
- amazon.aws.route53_info: {query: hosted_zone}
  register: r_zones_info
- amazon.aws.route53_info: {query: record_sets, hosted_zone_id: "{{ r_zone_created.zone_id }}"}
  register: r_records_info
- amazon.aws.route53: {zone: shapes.example, record: a.shapes.example, type: A, state: absent}
  register: r_record_removed
- amazon.aws.route53: {zone: shapes.example, record: a.shapes.example, type: A, state: absent}
  register: r_record_gone
