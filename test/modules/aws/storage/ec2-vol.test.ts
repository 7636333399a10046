import { expect, test } from 'vitest'
import { changedIn, taskRunner } from '../../../support/aws-tasks.ts'
import { ec2ForTest, IMAGE } from '../../../support/ec2.ts'

test('a volume waits for its instance, changes only when asked to, and is never left half attached', async () => {
  const ec2 = await ec2ForTest({ bootSeconds: 0.6 })
  const { results, output } = await taskRunner(ec2).run(`
    - {ec2: {image: ${IMAGE}, instance_type: t3.micro, zone: us-east-1c}, register: made}
    - set_fact: {web: "{{ made.instance_ids[0] }}"}
    - ec2_vol: {name: data, instance: "{{ web }}", volume_size: 4, volume_type: gp3, encrypted: true, delete_on_termination: true}
      register: r_made
    - {ec2_vol: {name: data, instance: "{{ web }}", volume_size: 9}, register: r_same}
    - {ec2_vol: {name: data, volume_size: 9, throughput: 200, modify_volume: true, tags: {team: a}}, register: r_grown}
    - {ec2_vol: {name: other, instance: "{{ web }}", volume_size: 1}, register: r_crowded, ignore_errors: true}
    - {ec2_vol: {name: other, instance: "{{ web }}", volume_size: 1, device_name: /dev/sdf}, register: r_mapped}
    - {ec2_vol: {name: data, state: absent}, register: r_busy, ignore_errors: true}
    - {ec2_vol: {name: data, instance: None}, register: r_detached}
    - {ec2_vol: {name: data, state: absent}, register: r_removed}
    - {ec2_vol: {name: data, state: absent}, register: r_gone}`)
  expect(changedIn(results), output).toEqual(['detached', 'grown', 'made', 'removed'])
  const attachment_set = [{ device: '/dev/sdf', status: 'attached', delete_on_termination: true }]
  expect(results.made.volume).toMatchObject({ zone: 'us-east-1c', encrypted: true, attachment_set })
  expect(results.grown.volume).toMatchObject({
    size: 9,
    type: 'gp3',
    throughput: 200,
    tags: { Name: 'data', team: 'a' },
  })
  expect(results.crowded.msg).toContain('already has the volume')
  expect([results.mapped.volume_id, results.mapped.volume.tags.Name]).toEqual([results.made.volume_id, 'data'])
  expect(results.busy.msg).toContain('VolumeInUse')
  expect(results.detached.volume.status).toBe('available')
  expect(ec2.calls.CreateVolume).toBe(1)
  expect(ec2.leftovers()).toEqual([ec2.live()[0].id])
})

test("the old state: list gives an instance's volumes and no others", async () => {
  const { results, output } = await taskRunner(await ec2ForTest()).run(`
    - {ec2: {image: ${IMAGE}, count: 2, wait: true}, register: r_made}
    - {ec2_vol: {instance: "{{ r_made.instance_ids[1] }}", state: list}, register: r_one}
    - {ec2_vol: {state: list}, register: r_all}`)
  expect(results.one.volumes, output).toMatchObject([{ attachment_set: { instance_id: results.made.instance_ids[1] } }])
  expect(results.all.volumes).toHaveLength(2)
})
