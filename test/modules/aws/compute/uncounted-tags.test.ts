import { expect, test } from 'vitest'
import { taskRunner } from '../../../support/aws-tasks.ts'
import { ec2ForTest, IMAGE } from '../../../support/ec2.ts'

const LAUNCHES = `
    - {ec2: {image: ${IMAGE}, exact_count: 2, count_tag: {Name: web}}, register: r_web}
    - {ec2: {image: ${IMAGE}, exact_count: 1, count_tag: db, instance_tags: {Team: a}}, register: r_db}
    - ec2_instance: {image_id: ${IMAGE}, instance_type: t3.micro, exact_count: 1, filters: {"tag:Role": cache}}
      register: r_cache`

test('a launch whose count looks for a tag that a later task gives runs, with a warning', async () => {
  const site = taskRunner(await ec2ForTest())
  const tasks = `${LAUNCHES}
    - {ec2_tag: {resource: "{{ item.id }}", tags: {Name: web}}, with_items: "{{ r_web.instances }}"}`
  const first = await site.run(tasks)
  expect(first.results.web.instances, first.output).toHaveLength(2)
  expect(first.output.match(/every run may launch more/g)).toHaveLength(3)
  expect((await site.run(tasks)).results.web.changed).toBe(false)
})

test('in a stack it converges, though the tag is never given', async () => {
  const site = taskRunner(await ec2ForTest())
  const idsOf = ({ results }) => ['web', 'db', 'cache'].flatMap((name) => results[name].instance_ids)
  const first = await site.up(LAUNCHES)
  expect(new Set(idsOf(first)).size, first.output).toBe(4)
  expect(idsOf(await site.up(LAUNCHES))).toEqual(idsOf(first))
})
