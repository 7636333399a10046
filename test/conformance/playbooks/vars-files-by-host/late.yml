late: here
