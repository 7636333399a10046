# What `npm run smoke` launches. The region is the environment's or the profile's.
instances:
  ubuntu: {image: ubuntu-24.04}
  # No region has the first type, so the launch has to fall back.
  amazon: {image: amazon-linux-2023, type: [none.nano, t3.micro]}

plays:
  - hosts: ubuntu:amazon
    become: true
    tasks:
      - name: Write the instance's id
        copy: {dest: /etc/muster-smoke, content: "{{ instance_id }}\n", mode: "0644"}
